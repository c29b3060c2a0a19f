/* Puts the program's frees on the tape, with the notices of its threads, its clock and its other
 * calls of the allocator. */
#ifndef SIM_TAPE_CALLS_H
#define SIM_TAPE_CALLS_H

#include "sim/tape/block_builder.h"

/* The program's time is that of the default machine, were there no misses. An allocator is told of
 * it only once it has moved on by a tick, which is far finer than any that one decides by. */
enum { INSTRUCTIONS_A_NANOSECOND = 2, TICK_NANOSECONDS = 10000 };

/* Starts as all zeroes, but for the first two fields. */
struct call_writer {
    const struct history *history;
    struct block_builder *block;
    uint64_t instructions, waited_nanoseconds, told_nanoseconds;
    uint64_t thread, turns; /* the present thread, and the `thread` events so far */
};

/* Comes before each allocation. */
static inline void tell_time(struct call_writer *writer)
{
    uint64_t now = writer->instructions / INSTRUCTIONS_A_NANOSECOND + writer->waited_nanoseconds;
    if (now - writer->told_nanoseconds >= TICK_NANOSECONDS)
        block_add_call(writer->block, NOTICE_CLOCK, writer->told_nanoseconds = now);
}

static inline void add_call(struct call_writer *writer, unsigned kind, uint64_t value)
{
    tell_time(writer);
    block_add_call(writer->block, kind, value);
}

/* Takes any event, and ignores those that an allocator cannot notice. */
void add_notice(struct call_writer *writer, const struct event *event);

#endif
