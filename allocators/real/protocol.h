/* How a real library is run ahead of a replay.
 *
 *     heapsim --calls--> caller, with the library preloaded --requests--> watcher --log--> heapsim
 *
 * The watcher is the Valgrind tool that the caller runs under. Addresses in the log are the
 * caller's own, and become the arena's as they are. */
#ifndef ALLOCATORS_REAL_PROTOCOL_H
#define ALLOCATORS_REAL_PROTOCOL_H

#include <stdint.h>

#define GRAIN_OPTION "--grain"
#define PROCESSORS_OPTION "--processors"
#define VARIABLE_OPTION "--variable" /* names one that the library has to read */

enum { CALL_DESCRIPTOR = 3, LOG_DESCRIPTOR, MOST_LIVE_THREADS = 2000, MOST_PROCESSORS = 1024 };

enum call_kind {
    CALL_ALLOCATE, /* `amount` bytes for `object`; `other` is the alignment, or 0 */
    CALL_RESIZE,   /* `object` to `amount` bytes */
    CALL_FREE,     /* `object` */
    CALL_SWITCH,   /* to the thread `object`; if `other`, the present one ends */
    CALL_CLOCK,    /* `value` nanoseconds of the program's time have passed in all */
    CALL_TRIM,     /* malloc_trim(`value`) */
    CALL_MALLOPT,  /* mallopt(`object`, `other`) */
    CALL_SETTLE,   /* only returns, so that the log shows where a thread's end is complete */
    CALL_LINK,     /* write a pointer to `other` at offset `amount` of `object` */
    CALL_HOLD,     /* `object` becomes a root, once more */
    CALL_LET_GO,   /* and once less */
    CALL_COLLECT,
    CALL_END
};

/* Objects go by numbers that are used again; 0 is null. Threads count from 0, the main one. */
struct call {
    uint64_t amount : 56, kind : 6, zeroed : 1, scanned : 1;
    union {
        struct {
            uint32_t object, other;
        };
        uint64_t value;
    };
};

/* Valgrind's client requests, with their arguments. */
enum watcher_request {
    REQUEST_SET_CLOCK = 'H' << 24 | 'R' << 16, /* where the program's time is kept */
    REQUEST_LOOK_AWAY,                         /* what runs now is not the library's work */
    REQUEST_WATCH,                             /* this thread */
    REQUEST_WAIVE,                             /* the instructions since the last note */
    REQUEST_EXPECT_THREAD,                     /* the next thread to start is the caller's */
    REQUEST_NOTE                               /* its kind and operands; it also watches */
};

/* The log is 32-bit words. One below NOTE_FLAG is an access: twice its address over the grain, plus
 * 1 for a load of anonymous memory, which makes no page resident. Any other starts a note, and has
 * its kind and the instructions since the last; 64-bit operands follow. */
enum note_kind {
    NOTE_READY,     /* the process has started up */
    NOTE_PLACED,    /* a call returns: the address (0 if full), usable bytes, those freed */
    NOTE_GROWN,     /* a collector's heap has a new size: bytes */
    NOTE_RETURNED,  /* a call returns nothing: the usable bytes freed */
    NOTE_PAUSE,     /* a collection starts: used bytes */
    NOTE_MARKS,     /* a bit for each of the heap's next 64 objects, oldest first: it survives */
    NOTE_RESUME,    /* it ends: used bytes */
    NOTE_WORK,      /* instructions that did not fit the next note */
    NOTE_ACCESS,    /* one that did not fit a word, in the same form */
    NOTE_GIVE_BACK, /* start, bytes */
    NOTE_MOVE,      /* to, from, bytes */
    NOTE_CODE,      /* more of the library's files is resident: pages */
    NOTE_SAMPLE,    /* a count of a struct core_sample, in their order: its index, its value */
    NOTE_CALL,      /* a system call: its enum call_effect, and the range: start, bytes */
    NOTE_END,
    NOTE_KINDS
};

enum call_effect { CHANGES_MAPPINGS, MAPS_ANONYMOUS, ADVISES_HUGE_PAGES, ADVISES_SMALL_PAGES };

#define NOTE_FLAG (UINT32_C(1) << 31)

enum { NOTE_KIND_SHIFT = 27, MOST_NOTED_INSTRUCTIONS = (1 << NOTE_KIND_SHIFT) - 1 };
enum { MOST_OPERANDS = 3, CHUNK_WORDS = 1 << 16 };

static inline unsigned operand_count(enum note_kind kind)
{
    static const uint8_t counts[NOTE_KINDS] = {
        [NOTE_PLACED] = 3, [NOTE_RETURNED] = 1,  [NOTE_MARKS] = 1, [NOTE_RESUME] = 1,
        [NOTE_ACCESS] = 1, [NOTE_GIVE_BACK] = 2, [NOTE_MOVE] = 3,  [NOTE_GROWN] = 1,
        [NOTE_CODE] = 1,   [NOTE_SAMPLE] = 2,    [NOTE_CALL] = 3,  [NOTE_PAUSE] = 1};
    return counts[kind];
}

/* The watcher sends the log in these, without their unused words. No note spans two. */
struct chunk {
    uint64_t address_limit; /* all that has been mapped so far lies below it */
    uint32_t count, is_last;
    uint32_t words[CHUNK_WORDS];
};

#endif
