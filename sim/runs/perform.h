/* The way to make runs of any manager. */
#ifndef SIM_RUNS_PERFORM_H
#define SIM_RUNS_PERFORM_H

#include "sim/replay/replay.h"

/* Runs each real library among them to get its log, and then replays all as replay_runs does. */
void perform_runs(const struct tape *tape, const struct run_options *options,
                  struct run_result *results, size_t count);

/* The heap that a real collector which `grows_by_itself` reaches with no limit. */
uint64_t unlimited_growth(const struct tape *tape, const struct manager_type *type);

#endif
