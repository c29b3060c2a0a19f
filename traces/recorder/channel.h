/* How a recorded process hands its events to heapsim. Each process has a socket of its own, which
 * lasts through exec, and each program that it runs has a ring of blocks that heapsim maps too, so
 * nothing is copied. heapsim answers every message, in order, with one of the same kind. */
#ifndef TRACES_RECORDER_CHANNEL_H
#define TRACES_RECORDER_CHANNEL_H

#include "traces/encoding.h"

/* Options that pass from heapsim to the launcher, from that to a tool, and at exec back again. */
#define OPTION_PREFIX "--heapsim-"
#define SOCKET_OPTION OPTION_PREFIX "socket"
#define WARMUP_RUNS_OPTION OPTION_PREFIX "warmup"
#define WINDOW_OPTION OPTION_PREFIX "window"
#define NAME_OPTION OPTION_PREFIX "name" /* argv[0], which Valgrind drops at exec */
#define EXECUTABLE_OPTION OPTION_PREFIX "executable"
#define SOFT_FILES_OPTION OPTION_PREFIX "soft-files" /* the program's limits on open files */
#define HARD_FILES_OPTION OPTION_PREFIX "hard-files"

enum { MAX_THREADS = 2048, RING_BLOCKS = 3, MESSAGE_TEXT_BYTES = 8000 };

enum window_phase { BEFORE_WINDOW, IN_WINDOW, AFTER_WINDOW };

struct ring {
    uint64_t blocks[RING_BLOCKS][BLOCK_WORDS];
    volatile uint64_t
        allocated_bytes; /* by this program, since it was forked or the window opened */
    volatile enum window_phase phase; /* set by heapsim */
};

enum message_kind {
    MESSAGE_PROGRAM,    /* a new program starts; `text` is its notes, a line each */
    MESSAGE_UNRECORDED, /* it cannot be recorded, as `text` says; the answer's `number` lets it run
                         */
    MESSAGE_OPEN,       /* from the process `number`; the answer carries the program's ring */
    MESSAGE_FORK,       /* the answer carries the child's socket */
    MESSAGE_BLOCK,      /* the next block of the ring holds `number` words */
    MESSAGE_CLOSE,      /* the last: the window has closed, and the process runs on unrecorded */
    MESSAGE_NAME, /* `text` is a symbol, 1 if its file has lines, and that file's path, a line each;
                     the answer names offset `number` */
    MESSAGE_WARNING,  /* `text` is for the user */
    MESSAGE_FAILED,   /* `text` says why there is no trace */
    MESSAGE_EMPTY,    /* the same, where that is because there was nothing to record */
    MESSAGE_COMPLETE, /* the trace is whole */
    MESSAGE_RESUMED,  /* withdraws any of the last three, after an exec that failed */
};

/* It is sent as far as the text's terminator. */
struct message {
    enum message_kind kind;
    uint64_t number;
    char text[MESSAGE_TEXT_BYTES];
};

#define MESSAGE_HEADER_BYTES __builtin_offsetof(struct message, text)

#endif
