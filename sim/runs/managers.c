#include "sim/runs/managers.h"

#include "allocators/real/libraries.h"
#include "sim/runs/variants.h"
#include "support/fail.h"

void add_managers(GPtrArray *types, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    const char *name = parts[0] ? parts[0] : "";
    bool is_path = strchr(name, '/') || strstr(name, ".so");
    const struct manager_class *class = is_path ? &library_class : find_class(name);
    if (!class)
        fail_usage("unknown manager '%s'; 'heapsim list' names the managers", name);
    add_variants(types, class, is_path ? g_intern_string(name) : NULL, parts + 1);
}

const struct manager_type *find_manager(const char *text)
{
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    add_managers(types, text);
    if (types->len > 1)
        fail_usage("'%s' names %u managers; only a sweep takes several", text, types->len);
    return types->pdata[0];
}

enum oracle find_oracle(const char *name)
{
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        if (g_ascii_strcasecmp(oracle_names[oracle], name) == 0)
            return oracle;
    fail_usage("unknown oracle '%s'; the oracles are live, reach and program", name);
}
