/* The smallest heap that a collector can run a trace in. */
#ifndef SIM_RUNS_MINIMUM_HEAP_H
#define SIM_RUNS_MINIMUM_HEAP_H

#include "sim/replay/replay.h"

/* A point on a grid of 2% of the peak reachable bytes that fits, and is the first above the
 * largest heap that the search found to fail. It is remembered beside the tape. */
uint64_t minimum_heap(const struct tape *tape, const struct manager_type *type,
                      const struct machine_spec *machine);

#endif
