/* Which runs would mean nothing on a trace, or cannot be made on this computer. */
#ifndef SIM_RUNS_APPLICABILITY_H
#define SIM_RUNS_APPLICABILITY_H

#include "sim/interface/manager.h"
#include "sim/tape/tape.h"

/* Whether the trace says that it lacks "accesses", "instructions" or another of `known_lacks`. */
bool tape_lacks(const struct tape *tape, const char *what);

/* Null, or the reason, which the caller frees. A collector ignores `oracle`. */
char *why_not_applicable(const struct tape *tape, const struct manager_type *type,
                         enum oracle oracle);

/* The same for a run that nobody asked for: brief, and alike for all that one cause stops. */
char *why_skipped(const struct tape *tape, const struct manager_type *type, enum oracle oracle);

/* Says on stderr which figures of the runs that are possible should not be trusted. */
void warn_of_skewed_runs(const struct tape *tape);

/* Ends the program if there is a reason, and else warns of skewed runs. */
void require_applicable(const struct tape *tape, const struct manager_type *type,
                        enum oracle oracle);

#endif
