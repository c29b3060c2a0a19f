/* Opens the log of a real library's run, making it first if the cache does not have it. The file is
 * frames of words, then the address limit and its complement. */
#ifndef ALLOCATORS_REAL_LOG_H
#define ALLOCATORS_REAL_LOG_H

#include "sim/replay/replay.h"

struct library_log {
    const uint32_t *next, *end; /* the rest of the present frame */
    unsigned grain;             /* 0 for a run with no machine */
    uint64_t address_limit;
    struct tape file; /* only what a cursor needs */
    struct frame_cursor cursor;
    ARRAY(uint32_t) words;
};

struct library_log *library_log_open(const struct tape *tape, const struct run_options *run);
void library_log_next_frame(struct library_log *log);
void library_log_close(struct library_log *log);

#endif
