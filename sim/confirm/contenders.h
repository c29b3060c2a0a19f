/* Which managers can really be run, and what the simulator predicts for them. */
#ifndef SIM_CONFIRM_CONTENDERS_H
#define SIM_CONFIRM_CONTENDERS_H

#include "sim/confirm/confirmation.h"
#include "sim/machine/spec.h"

/* Takes names with commas between, or null for all that suit the trace and are installed. It
 * refuses a manager that has no real counterpart. The caller frees the list of their types. */
GPtrArray *choose_real_managers(const struct confirmation *confirmation, const char *names);

/* Adds one with no prediction. */
struct contender *add_contender(struct confirmation *confirmation, const struct manager_type *type,
                                enum oracle oracle, uint64_t heap_bytes);

/* Adds a collector at each of the heaps, or a malloc with the program's frees and the oracle's. */
void add_predicted(struct confirmation *confirmation, const struct manager_type *type,
                   const GArray *heaps, const struct machine_spec *machine);

#endif
