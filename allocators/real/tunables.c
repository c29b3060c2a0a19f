#include "allocators/real/tunables.h"

#include "allocators/real/settings.h"
#include "support/fail.h"

#include <glib.h>

/* The others have no effect here: `arena_test` yields to `arena_max`, which is always set, and
 * `check` needs a library of its own. `hugetlb=2` needs a pool of huge pages, which the machine
 * lacks. */
static const struct tunable {
    const char *name, *variable;
    uint64_t least, most;
} tunables[] = {{"glibc.malloc.arena_max", "MALLOC_ARENA_MAX", 1, INT64_MAX},
                {"glibc.malloc.mmap_threshold", "MALLOC_MMAP_THRESHOLD_", 0, INT64_MAX},
                {"glibc.malloc.trim_threshold", "MALLOC_TRIM_THRESHOLD_", 0, INT64_MAX},
                {"glibc.malloc.top_pad", "MALLOC_TOP_PAD_", 0, INT64_MAX},
                {"glibc.malloc.mmap_max", "MALLOC_MMAP_MAX_", 0, INT32_MAX},
                {"glibc.malloc.perturb", "MALLOC_PERTURB_", 0, UINT8_MAX},
                {"glibc.malloc.tcache_count", NULL, 0, UINT16_MAX},
                {"glibc.malloc.tcache_max", NULL, 0, 1032},
                {"glibc.malloc.tcache_unsorted_limit", NULL, 0, INT64_MAX},
                {"glibc.malloc.hugetlb", NULL, 0, 1},
                {"glibc.malloc.mxfast", NULL, 0, 160}};

static const struct tunable *find_tunable(const struct manager_type *type, const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(tunables); index++)
        if (g_str_equal(tunables[index].name, name) ||
            g_strcmp0(tunables[index].variable, name) == 0)
            return &tunables[index];
    fail_usage("%s: %s would have no effect on glibc's malloc here", type->name, name);
}

static char **add_tunable(char **settings, const struct manager_type *type, const char *name,
                          const char *value)
{
    const struct tunable *tunable = find_tunable(type, name);
    char *end;
    uint64_t number = g_ascii_strtoull(value, &end, 0);
    if (!g_ascii_isdigit(*value) || *end || number < tunable->least || number > tunable->most)
        fail_usage("%s: %s is a whole number from %lu to %lu, not '%s'", type->name, name,
                   tunable->least, tunable->most, value);
    const char *earlier = g_environ_getenv(settings, TUNABLES_VARIABLE);
    if (earlier && strstr(earlier, tunable->name))
        fail_usage("%s: %s is set twice", type->name, tunable->name);
    g_autofree char *list = g_strdup_printf("%s%s%s=%lu", earlier ? earlier : "",
                                            earlier ? ":" : "", tunable->name, number);
    return g_environ_setenv(settings, TUNABLES_VARIABLE, list, TRUE);
}

char **add_tunables(char **settings, const struct manager_type *type, const char *name,
                    const char *value)
{
    if (!g_str_equal(name, TUNABLES_VARIABLE))
        return add_tunable(settings, type, name, value);
    g_auto(GStrv) items = g_strsplit(value, ":", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        if (parts[0])
            settings = add_tunable(settings, type, parts[0], parts[1] ? parts[1] : "");
    }
    return settings;
}
