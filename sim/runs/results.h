/* A run as JSON: the one form that `run`, stored points and results.csv are made from. */
#ifndef SIM_RUNS_RESULTS_H
#define SIM_RUNS_RESULTS_H

#include "sim/replay/replay.h"
#include "sim/runs/heap_size.h"
#include "support/json.h"

/* `minimum` is the minimum heap, or 0 if it was not searched for. Figures are null if the run did
 * not fit. */
json_t *describe_run(const struct run_options *options, struct heap_size heap, uint64_t minimum,
                     const struct run_result *result);

/* The counts of operations over the whole trace, warm-up included, as a profiler sees them. */
json_t *describe_operations(const struct run_options *options, const struct run_result *result);

/* Ends the program, for a run that did not fit. */
[[noreturn]] void fail_to_fit(const struct tape *tape, const struct run_options *options,
                              const struct run_result *result);

/* Sets a collector's heap in the options. Returns its minimum heap, or 0 if none was needed. */
uint64_t choose_heap(const struct tape *tape, struct run_options *options, struct heap_size heap);

#endif
