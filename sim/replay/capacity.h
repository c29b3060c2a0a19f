/* Address space is cheap but not free, so a run bounds what one space of its arena can need. */
#ifndef SIM_REPLAY_CAPACITY_H
#define SIM_REPLAY_CAPACITY_H

#include "sim/replay/replay.h"

/* The largest heap that the trace's pointers can reach all of. */
uint64_t most_heap_bytes(const struct tape *tape);

/* Refuses a heap that the trace's pointers could not reach all of. */
uint64_t choose_capacity(const struct tape *tape, const struct run_options *options);

#endif
