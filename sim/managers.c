#include "sim/managers.h"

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
    X(rcimmix)

#define DECLARE(name) extern const struct manager_type name##_type;
#define ADDRESS(name) &name##_type,

MANAGERS(DECLARE)

const struct manager_type *const manager_types[] = {MANAGERS(ADDRESS) NULL};

static const struct manager_type *find_plain(const char *name)
{
    for (const struct manager_type *const *type = manager_types; *type; type++)
        if (g_ascii_strcasecmp((*type)->name, name) == 0)
            return *type;
    fail_usage("unknown manager '%s'; 'heapsim list' names the managers", name);
}

static int find_option(const struct manager_type *type, const char *key)
{
    for (int index = 0; type->options && type->options[index].key; index++)
        if (g_ascii_strcasecmp(type->options[index].key, key) == 0)
            return index;
    fail_usage("%s has no option '%s'; 'heapsim list' names the options", type->name, key);
}

static uint8_t find_choice(const struct manager_option *option, const char *choice)
{
    for (int index = 0; option->choices[index]; index++)
        if (g_ascii_strcasecmp(option->choices[index], choice) == 0)
            return index;
    fail_usage("%s is one of %s, not '%s'", option->key, g_strjoinv(", ", (char **)option->choices),
               choice);
}

/* One object and one name for each variant: the options that differ from the plain manager's. */
static const struct manager_type *intern(const struct manager_type *plain,
                                         struct manager_type variant)
{
    static GData *variants;
    static GMutex lock;
    g_autoptr(GString) name = g_string_new(plain->name);
    for (int index = 0; index < MAX_OPTIONS; index++)
        if (variant.chosen[index] != plain->chosen[index])
            g_string_append_printf(name, ":%s=%s", plain->options[index].key,
                                   plain->options[index].choices[variant.chosen[index]]);
    const char *conflict = plain->conflict ? plain->conflict(variant.chosen) : NULL;
    if (conflict)
        fail_usage("%s: %s", name->str, conflict);

    variant.name = g_intern_string(name->str);
    g_mutex_lock(&lock);
    if (!g_datalist_get_data(&variants, variant.name))
        g_datalist_set_data(&variants, variant.name, g_memdup2(&variant, sizeof variant));
    const struct manager_type *interned = g_datalist_get_data(&variants, variant.name);
    g_mutex_unlock(&lock);
    return interned;
}

static void add_variants(GPtrArray *types, const struct manager_type *plain,
                         struct manager_type variant, char **settings, unsigned already_set)
{
    if (!*settings) {
        const struct manager_type *type = intern(plain, variant);
        if (!g_ptr_array_find(types, type, NULL))
            g_ptr_array_add(types, (void *)type);
        return;
    }
    g_auto(GStrv) words = g_strsplit_set(*settings, "=/", -1);
    if (g_strv_length(words) < 2)
        fail_usage("'%s' is not an option of %s; write KEY=VALUE", *settings, plain->name);
    int option = find_option(plain, words[0]);
    if (already_set >> option & 1)
        fail_usage("%s is set twice; to sweep it, write %s=A/B", words[0], words[0]);
    for (char **choice = words + 1; *choice; choice++) {
        variant.chosen[option] = find_choice(&plain->options[option], *choice);
        add_variants(types, plain, variant, settings + 1, already_set | 1U << option);
    }
}

void add_managers(GPtrArray *types, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    const struct manager_type *plain = find_plain(parts[0] ? parts[0] : "");
    add_variants(types, plain, *plain, parts + 1, 0);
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
