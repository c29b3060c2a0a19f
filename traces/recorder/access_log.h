/* The log that instrumented code fills, and the runtime turns into events.
 *
 * A helper call for each access would cost more than the access's event does. So the code writes a
 * record for each and, without a branch, steps past only those that may matter. The log is drained
 * when it is full, and before anything else adds an event, which keeps events in order. */
#ifndef TRACES_RECORDER_ACCESS_LOG_H
#define TRACES_RECORDER_ACCESS_LOG_H

#include "traces/recorder/system.h"

enum access_kind {
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_OPAQUE_STORE, /* what it wrote is not in the record */
    ACCESS_RELOAD,       /* `address` is a value that was loaded */
    ACCESS_CALL,         /* `address` is where a call has put its return address */
};

union access_tag {
    struct {
        uint64_t kind : 3;
        uint64_t bytes : 13;
        uint64_t instruction : 48;
    };
    uint64_t word;
};

struct access {
    Addr address;
    union access_tag tag;
    uint64_t progress; /* the counter below, where the runtime asks for it */
    uint64_t data[5];  /* what a store wrote: up to 32 bytes, in a record of one cache line */
};

/* The log counts as full while it still fits the processor's L1 cache. It has room for all that can
 * come before Valgrind next stops the thread, after 100,000 blocks, so few blocks need to check. */
enum { LOG_RECORDS = 192, LOG_ROOM_RECORDS = 1 << 28 };

struct access_log {
    struct access *records;
    struct access *next;
    /* Instructions + 2^32 x accesses, so that one addition counts both. Only differences count. */
    uint64_t progress;
};

extern struct access_log access_log;

void drain_log(void);

#endif
