/* What the program does to a range of bytes, and not to one word. */
#ifndef SIM_REPLAY_RANGES_H
#define SIM_REPLAY_RANGES_H

#include "sim/replay/run.h"

/* Plays a step whose operands are an offset and a length. */
void play_range_step(struct run *run, const union step *step);

/* Charges the manager for copying the first `bytes` of one slot's object to another's. */
void play_copy(struct run *run, uint32_t to, uint32_t from, uint64_t bytes);

/* Writes the pointers of one slot's object, of this shape, to another's, through the barrier. */
void copy_pointers(struct run *run, uint32_t to, uint32_t from, const struct shape *shape);

/* Makes an object's pages resident, from `offset` to `end`, with no traffic in the caches. */
void count_as_written(struct run *run, uint32_t slot, uint64_t offset, uint64_t end);

#endif
