/* A run's time as it passes: the clocks that a manager reads, its pauses, and their log. */
#ifndef SIM_REPLAY_TIMING_H
#define SIM_REPLAY_TIMING_H

#include "sim/interface/manager.h"
#include "sim/machine/pace.h"
#include "sim/replay/pauses.h"

#include <stdio.h>

struct run;

/* Starts as all zeroes. */
struct run_timing {
    pause_list pauses;
    size_t logged_pauses;
    uint64_t pause_start;
    uint64_t cpu_cycles_at_pause, paused_cycles; /* without the faults */
    bool is_paused;
    double unshared[TIME_PART_COUNT]; /* the manager's cycles as its shared work started */
    double background_cycles;
};

/* The thread's CPU time; 0 in the simulator, whose results do not depend on a clock. */
double native_seconds(void);

/* Since `begin`. In a native run, nanoseconds. */
uint64_t cycles_so_far(struct run *run);

/* A sample stands for the work that follows it. A flat machine ignores it. */
void take_program_sample(struct run *run, const struct core_sample *sample);
void take_manager_sample(struct mutator *mutator, const struct core_sample *sample);

/* For a run's mutator. */
void charge_vm_work(struct mutator *mutator, bool is_full);
void start_shared_work(struct mutator *mutator);
double end_shared_work(struct mutator *mutator, double elapsed_share);

struct pace calibrated_pace(const struct manager_type *type, enum activity activity);

/* For a run's mutator. Pauses before `begin`, or with no machine to time them, are not kept. */
struct clocks read_clocks(struct mutator *mutator);
void start_pause(struct mutator *mutator);

/* `collection` is null if the pause ends none. */
void end_pause(struct run *run, const struct collection *collection);

/* `log` may be null. */
void start_collection_log(FILE *log);

#endif
