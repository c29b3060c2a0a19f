/* Every manager that a user can name. */
#ifndef SIM_RUNS_MANAGERS_H
#define SIM_RUNS_MANAGERS_H

#include "oracle/oracle.h"
#include "sim/interface/manager.h"

#include <glib.h>

/* These refuse what they do not know as bad usage. A manager is NAME[:KEY=VALUE]...; the same
 * variant is always the same object. */
const struct manager_type *find_manager(const char *text);

/* Also takes KEY=A/B/C, for every combination. Leaves out those that `types` has. */
void add_managers(GPtrArray *types, const char *text);

enum oracle find_oracle(const char *name);

static inline const char *kind_name(enum manager_kind kind)
{
    return kind == ALLOCATOR ? "allocator" : "collector";
}

#endif
