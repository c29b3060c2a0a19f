/* The minimum heap of a long trace, for about the price of two replays. */
#ifndef SIM_RUNS_HEAP_ESTIMATE_H
#define SIM_RUNS_HEAP_ESTIMATE_H

#include "sim/runs/heap_bound.h"

/* `options` name a modelled collector, and a machine if it reads the clocks. */
uint64_t estimate_minimum(const struct tape *tape, struct run_options options, struct bound bound);

#endif
