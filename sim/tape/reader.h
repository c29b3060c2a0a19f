/* Unpacks a tape block by block, once for any number of replays. */
#ifndef SIM_TAPE_READER_H
#define SIM_TAPE_READER_H

#include "sim/tape/tape.h"

struct tape_reader {
    struct frame_cursor cursor;
    unsigned wanted; /* a bit for each stream */
    uint64_t blocks_read;
    ARRAY(char) streams[STREAM_COUNT];
    uint32_t hold_clock;
    ARRAY(struct tape_hold) carried; /* from earlier blocks; some have ended */
    size_t carried_after_pruning;
};

struct tape_reader tape_reader_open(const struct tape *tape, unsigned wanted);
void tape_reader_close(struct tape_reader *reader);

/* Returns false after the last block. */
bool tape_reader_next(struct tape_reader *reader);

static inline const void *tape_stream(const struct tape_reader *reader, enum stream stream)
{
    return reader->streams[stream].items;
}

static inline size_t block_hold_count(const struct tape_reader *reader)
{
    return reader->streams[STREAM_HOLDS].count / sizeof(struct tape_hold);
}

/* Writes the slots that the program holds at a clock within the current block, in the order that it
 * took them, and returns their number. `slots` needs room for one more than the tape has. */
size_t tape_held_slots(const struct tape_reader *reader, uint32_t clock, uint32_t *slots);

/* Just after that allocation. It unpacks one block of one stream. */
uint64_t tape_reachable_bytes(const struct tape *tape, uint32_t clock);

#endif
