/* Puts the program's frees on the tape, with the notices of its threads, its clock and its other
 * calls of the allocator. */
#ifndef SIM_TAPE_CALLS_H
#define SIM_TAPE_CALLS_H

#include "sim/tape/block_builder.h"

/* An allocator is told of the program's instructions only once they have grown by a tick, which is
 * far finer than any time that one decides by. */
enum { TICK_INSTRUCTIONS = 20000 };

/* Starts as all zeroes, but for the first two fields. */
struct call_writer {
    const struct history *history;
    struct block_builder *block;
    uint64_t instructions, told_instructions, waited_nanoseconds;
    uint64_t thread, turns; /* the present thread, and the `thread` events so far */
};

/* Comes before each allocation. */
static inline void tell_time(struct call_writer *writer)
{
    if (writer->instructions - writer->told_instructions >= TICK_INSTRUCTIONS)
        block_add_call(writer->block, NOTICE_WORKED,
                       writer->told_instructions = writer->instructions);
}

static inline void add_call(struct call_writer *writer, unsigned kind, uint64_t value)
{
    tell_time(writer);
    block_add_call(writer->block, kind, value);
}

/* Takes any event, and ignores those that an allocator cannot notice. */
void add_notice(struct call_writer *writer, const struct event *event);

#endif
