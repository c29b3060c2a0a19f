#include "sim/managers.h"

#include "allocators/allocators.h"
#include "collectors/collectors.h"
#include "support/fail.h"

#include <glib.h>

const struct manager_type *const manager_types[] = {
    &lea_type,    &msexplicit_type, &semispace_type, &marksweep_type,
    &copyms_type, &gencopy_type,    &genms_type,     NULL,
};

const struct manager_type *find_manager(const char *name)
{
    for (const struct manager_type *const *type = manager_types; *type; type++)
        if (g_ascii_strcasecmp((*type)->name, name) == 0)
            return *type;
    fail_usage("unknown manager '%s'; 'heapsim list' names the managers", name);
}

enum oracle find_oracle(const char *name)
{
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        if (g_ascii_strcasecmp(oracle_names[oracle], name) == 0)
            return oracle;
    fail_usage("unknown oracle '%s'; the oracles are live, reach and program", name);
}
