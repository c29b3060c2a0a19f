/* Heap sizes that take replays to find, kept in the cache folder. */
#ifndef SIM_RUNS_REMEMBERED_H
#define SIM_RUNS_REMEMBERED_H

#include "sim/replay/replay.h"

/* Returns a size that is not 0. The options have only a type and a machine. */
typedef uint64_t size_finder(const struct tape *tape, struct run_options options);

/* `what` tells this size from the manager's others. */
uint64_t remembered_size(const char *what, size_finder *find, const struct tape *tape,
                         struct run_options options);

#endif
