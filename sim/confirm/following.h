/* heapsim's side of a run in which the shim makes the frees. */
#ifndef SIM_CONFIRM_FOLLOWING_H
#define SIM_CONFIRM_FOLLOWING_H

#include "sim/confirm/trial.h"

#define DEPARTURE_ADVICE                                                                           \
    "It needs the recording's input, folder and variables, output that went to a file, and no "    \
    "dependence on time or addresses"

/* Refuses a trace whose allocation numbers no real run can follow. */
void require_followable(const struct confirmation *confirmation);

/* Comes after the malloc is set up. */
void set_up_shim(struct confirmation *confirmation, const struct contender *contender,
                 struct trial *trial, bool poisons);

/* What the shim has written of the last run with that oracle. */
struct script_header read_progress(const struct confirmation *confirmation, enum oracle oracle);

/* Null if the run made just the trace's allocations and ended well; else why not, as a clause that
 * the caller frees. */
char *why_not_followed(const struct confirmation *confirmation, enum oracle oracle,
                       const struct trial *trial);

#endif
