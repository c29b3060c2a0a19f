/* Every manager that a user can name. */
#ifndef SIM_MANAGERS_H
#define SIM_MANAGERS_H

#include "allocators/manager.h"
#include "oracle/oracle.h"

/* Ends with null. */
extern const struct manager_type *const manager_types[];

/* These two refuse an unknown name as bad usage. */
const struct manager_type *find_manager(const char *name);
enum oracle find_oracle(const char *name);

static inline const char *kind_name(enum manager_kind kind)
{
    return kind == ALLOCATOR ? "allocator" : "collector";
}

#endif
