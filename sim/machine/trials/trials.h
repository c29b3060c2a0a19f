/* Small programs that each time one thing that this computer does. docs/machine.md lists them. */
#ifndef SIM_MACHINE_TRIALS_TRIALS_H
#define SIM_MACHINE_TRIALS_TRIALS_H

#include "sim/machine/spec.h"

#include <glib.h>

/* Takes a spec with the caches that the system states, and fills in all that can be measured. */
void run_trials(struct machine_spec *spec);

/* The thread's CPU time. */
double trial_nanoseconds(void);

/* The memory that the trials run in. */
struct grounds {
    char *scratch, *huge_pages;
    char *streams; /* larger than any cache */
    uint64_t stream_offset;
    GRand *random;
};

struct grounds grounds_open(void);
void grounds_close(struct grounds *grounds);

/* Each is one round of some trials, and sets their figures. The first sets the clock. */
void try_core(struct machine_spec *spec);
void try_memory(struct machine_spec *spec, struct grounds *grounds);
void try_kernel(struct machine_spec *spec);

/* The nanoseconds that it takes to hand a task to two sleeping workers and to hear that both have
 * ended, apart from the task itself. It has its own rounds. */
double time_waking(void);

/* Each is one search, and needs the figures of those. */
uint64_t find_last_level_bytes(const struct machine_spec *spec, struct grounds *grounds);
uint32_t find_tlb_entries(struct grounds *grounds);
unsigned find_prefetch_lines(const struct machine_spec *spec, struct grounds *grounds);

#endif
