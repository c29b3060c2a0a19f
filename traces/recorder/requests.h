/* The client requests by which the agent, inside the VM, drives the Java tool. */
#ifndef TRACES_RECORDER_REQUESTS_H
#define TRACES_RECORDER_REQUESTS_H

#include <valgrind.h>

enum request {
    REQUEST_DESCRIBE = VG_USERREQ_TOOL_BASE('H', 'S'), /* the tables of fields and types */
    REQUEST_ROOT,    /* an object that the VM holds, for the next BEGIN or END */
    REQUEST_BEGIN,   /* made while the VM is stopped and its heap can be walked */
    REQUEST_STOP,    /* the program has ended: what follows is the agent's work */
    REQUEST_END,     /* the bytes that the VM says were allocated since BEGIN */
    REQUEST_ABANDON, /* the reason */
};

#endif
