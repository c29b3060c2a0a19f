/* Which runs may be made from a sampled tape. */
#ifndef SIM_RUNS_SAMPLING_H
#define SIM_RUNS_SAMPLING_H

#include "sim/replay/replay.h"

/* Sampling blurs the order of the last few hundred pages, so it needs a memory of more. */
enum { FEWEST_SAMPLED_RAM_PAGES = 512 };

/* The grain for a run that need not be exact. */
unsigned quickest_grain(const struct machine_spec *machine, const struct manager_type *type);

#endif
