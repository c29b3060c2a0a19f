/* Address space is cheap but not free, so a run bounds what one space of its arena can need. */
#ifndef SIM_REPLAY_CAPACITY_H
#define SIM_REPLAY_CAPACITY_H

#include "sim/replay/replay.h"

/* Refuses an allocator's heap that the trace's pointers could not reach all of. */
uint64_t choose_capacity(const struct tape *tape, const struct run_options *options);

#endif
