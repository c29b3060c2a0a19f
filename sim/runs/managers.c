#include "sim/runs/managers.h"

#include "allocators/real/libraries.h"
#include "sim/runs/variants.h"
#include "support/fail.h"

/* One entry a manager: each NAME has a NAME_type somewhere. */
#define MANAGERS(X)                                                                                \
    X(lea)                                                                                         \
    X(msexplicit)                                                                                  \
    X(semispace)                                                                                   \
    X(marksweep)                                                                                   \
    X(copyms)                                                                                      \
    X(gencopy)                                                                                     \
    X(genms)                                                                                       \
    X(stickyms)                                                                                    \
    X(immix)                                                                                       \
    X(genimmix)                                                                                    \
    X(stickyimmix)                                                                                 \
    X(rc_naive)                                                                                    \
    X(rc_deferred)                                                                                 \
    X(rc_standard)                                                                                 \
    X(rc)                                                                                          \
    X(rc_age)                                                                                      \
    X(urc)                                                                                         \
    X(rcimmix)                                                                                     \
    X(nogc)                                                                                        \
    X(markcompact)                                                                                 \
    X(mscompact)                                                                                   \
    X(serial)                                                                                      \
    X(metronome)                                                                                   \
    X(fixedblock)                                                                                  \
    X(glibc)                                                                                       \
    X(jemalloc)                                                                                    \
    X(mimalloc)                                                                                    \
    X(tcmalloc)                                                                                    \
    X(boehm)

#define DECLARE(name) extern const struct manager_type name##_type;
#define ADDRESS(name) &name##_type,

MANAGERS(DECLARE)

const struct manager_type *const manager_types[] = {MANAGERS(ADDRESS) NULL};

void add_managers(GPtrArray *types, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    const char *name = parts[0] ? parts[0] : "";
    if (strchr(name, '/') || strstr(name, ".so")) {
        struct manager_type library = library_type(name);
        add_variants(types, &library, parts + 1);
        return;
    }
    const struct manager_type *const *type = manager_types;
    while (*type && g_ascii_strcasecmp((*type)->name, name) != 0)
        type++;
    if (!*type)
        fail_usage("unknown manager '%s'; 'heapsim list' names the managers", name);
    add_variants(types, *type, parts + 1);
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
