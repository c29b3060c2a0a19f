/* The path that the program takes, for the reference core to follow.
 *
 * Each block of code has a *sketch*: a list of operations that say which of its values wait for
 * which. Each time it runs, it adds to the flow a head, which names the sketch and the exit that
 * was taken, and then the address of each access. */
#ifndef TRACES_RECORDER_CORE_FLOW_H
#define TRACES_RECORDER_CORE_FLOW_H

#include "traces/recorder/system.h"

/* Values are numbered: none, the guest's registers, and then those within a block. */
enum { NO_VALUE, FIRST_REGISTER, FIRST_LOCAL_VALUE = 256, MOST_VALUES = 4096, MOST_SOURCES = 3 };

enum operation_kind {
    OPERATION_COMPUTE,
    OPERATION_LOAD,   /* its sources make the address */
    OPERATION_STORE,  /* likewise, and `value` is what it stores */
    OPERATION_FETCH,  /* the code goes on in another line or, with a latency of 1, after a jump */
    OPERATION_BRANCH, /* `value` is 1 if the exit is the jump, and 0 if it falls through */
    OPERATION_JUMP_INDIRECT,
    OPERATION_END
};

struct operation {
    uint8_t kind;
    uint8_t latency;             /* of a load: from an earlier store of the same word */
    uint8_t instructions, slots; /* that start with this one */
    uint16_t value;
    uint16_t sources[MOST_SOURCES];
    union {
        uint32_t code; /* the low half of the instruction's address */
        struct {
            uint16_t flow_offset; /* of an access: from the head, in words */
            uint16_t bytes;
        };
    };
};

/* One of a block's exits. */
struct path {
    const struct operation *first, *last;
    uint32_t words;  /* that the block adds to the flow, whichever exit it takes */
    uint32_t start;  /* the low half of the block's address */
    uint32_t sequel; /* likewise, of the instruction after the last */
};

/* The flow counts as full while it still fits the processor's L1 cache. Like the access log, it has
 * room for all that can come before Valgrind next stops the thread. A head is a path's index. */
enum { FLOW_WORDS = 512, FLOW_ROOM_WORDS = 1 << 28 };

struct flow {
    uint64_t *words, *next;
    struct path *paths;
};

extern struct flow flow;

#endif
