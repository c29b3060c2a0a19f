/* What `sweep` shares with `study`: three steps, in this order. */
#ifndef SIM_COMMANDS_SWEEP_H
#define SIM_COMMANDS_SWEEP_H

#include "sim/commands/command.h"
#include "sim/commands/paging.h"
#include "sim/sweep/slurm.h"
#include "sim/sweep/sweep.h"

enum { NOT_GIVEN = INT_MIN };

struct sweep_request {
    char *folder, *heaps, *machine;
    char *managers, *oracles, *paging; /* null unless the user named them */
    int jobs;
    gboolean is_exact;
};

#define SWEEP_OPTIONS(request, default_managers, default_heaps)                                    \
    TEXT_OPTION("managers", 0, &(request).managers, "A,B", "Default: " default_managers),          \
        TEXT_OPTION("heaps", 0, &(request).heaps, "LIST",                                          \
                    "Sizes and ranges (default " default_heaps ")"),                               \
        TEXT_OPTION("oracles", 0, &(request).oracles, "A,B",                                       \
                    "For allocators (default: live, reach, and program if the trace has frees)"),  \
        PAGING_OPTION(&(request).paging), EXACT_OPTION(&(request).is_exact),                       \
        NUMBER_OPTION("jobs", 'j', &(request).jobs, "Replays at once (default: all cores)")

/* Refuses all that is wrong whatever the traces are. It writes nothing. */
struct sweep prepare_sweep(const struct sweep_request *asked);

/* Takes the request's folder, unless the sweep or its report would replace a file there that is not
 * heapsim's. */
void place_sweep(struct sweep *sweep, const struct sweep_request *asked);

/* Runs it, here if `slurm` is null, then writes its tables and frees it. */
void complete_sweep(struct sweep *sweep, char **trace_paths, const char *default_managers,
                    struct slurm *slurm);

#endif
