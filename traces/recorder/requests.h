/* The client requests by which the agent, inside the VM, drives the Java tool. */
#ifndef TRACES_RECORDER_REQUESTS_H
#define TRACES_RECORDER_REQUESTS_H

#include <valgrind.h>

/* Beside each, its arguments and what it returns. Outside the recorder all return 0. */
enum request {
    REQUEST_DESCRIBE = VG_USERREQ_TOOL_BASE('H', 'S'), /* the tables of fields and types; 1 */
    REQUEST_PHASE,   /* returns the window_phase that heapsim asks for */
    REQUEST_BEGIN,   /* made while the VM is stopped and its heap can be walked */
    REQUEST_BURDEN,  /* returns the bytes that references made since the last collection hold */
    REQUEST_ASIDE,   /* 1 if what this thread does from now on is the agent's work, or else 0 */
    REQUEST_NOTE,    /* "KEY VALUE" */
    REQUEST_STOP,    /* the measured part is over */
    REQUEST_SETTLE,  /* returns 1 if a full collection since STOP has shown what the VM holds */
    REQUEST_END,     /* the trace is whole */
    REQUEST_ABANDON, /* the reason */
};

#endif
