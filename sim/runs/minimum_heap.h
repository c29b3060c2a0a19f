/* The smallest heap that a collector can run a trace in. */
#ifndef SIM_RUNS_MINIMUM_HEAP_H
#define SIM_RUNS_MINIMUM_HEAP_H

#include "sim/replay/replay.h"

/* A point on a grid of 2% of the peak reachable bytes, above every heap that was found to fail. It
 * is remembered in the cache. */
uint64_t minimum_heap(const struct tape *tape, const struct manager_type *type,
                      const struct machine_spec *machine);

/* A heap above the minimum may still fail, by bad luck in what pins its blocks. This replays it,
 * and if it fails raises `heap_bytes` to the next that fits, and says so. Returns false, and does
 * nothing, if the heap is under `minimum` or that is 0. */
bool raise_unlucky_heap(const struct tape *tape, struct run_options *options, uint64_t minimum);

#endif
