#include "allocators/real/settings.h"

#include "allocators/real/libraries.h"
#include "allocators/real/tunables.h"
#include "support/fail.h"

#include <assert.h>
#include <glib.h>

#define MOST_BYTES (UINT64_C(1) << 36)

enum { MOST_ARENAS = 4094, MOST_MILLISECONDS = 1000000000 };

const struct manager_option glibc_options[] = {
    {"arenas", .least = 1, .most = MOST_ARENAS, .usual = NOT_SET},
    {"mmap_threshold", .most = MOST_BYTES, .is_size = true, .usual = NOT_SET},
    {"trim_threshold", .most = MOST_BYTES, .is_size = true, .usual = NOT_SET},
    {"top_pad", .most = MOST_BYTES, .is_size = true, .usual = NOT_SET},
    {0}};
const struct manager_option jemalloc_options[] = {
    {"decay", .most = MOST_MILLISECONDS, .usual = NOT_SET},
    {"arenas", .least = 1, .most = MOST_ARENAS, .usual = NOT_SET},
    {0}};
const struct manager_option mimalloc_options[] = {
    {"purge_delay", .most = MOST_MILLISECONDS, .usual = NOT_SET}, {0}};
const struct manager_option tcmalloc_options[] = {{"release_rate", .most = 1000, .usual = NOT_SET},
                                                  {0}};

/* What goes before each option's value. mimalloc 2.0 knows its delay only by the name here, which
 * later versions still take. */
static const struct spelling {
    const char *manager, *key, *start;
} spellings[] = {{"glibc", "arenas", "MALLOC_ARENA_MAX="},
                 {"glibc", "mmap_threshold", "MALLOC_MMAP_THRESHOLD_="},
                 {"glibc", "trim_threshold", "MALLOC_TRIM_THRESHOLD_="},
                 {"glibc", "top_pad", "MALLOC_TOP_PAD_="},
                 {"jemalloc", "decay", "MALLOC_CONF=dirty_decay_ms:"},
                 {"jemalloc", "arenas", "MALLOC_CONF=narenas:"},
                 {"mimalloc", "purge_delay", "MIMALLOC_RESET_DELAY="},
                 {"tcmalloc", "release_rate", "TCMALLOC_RELEASE_RATE="}};

/* These set up the process, or the heap that --heap sets. */
#define RESERVED_NAMES "^(LD_.*|VALGRIND_.*|GC_(MARKERS|NPROCS|(INITIAL|MAXIMUM)_HEAP_SIZE))$"

/* mimalloc drops any other value without a word. */
#define MIMALLOC_VALUES "^(-?[0-9]+|[0-9]+[KMG](I?B)?|TRUE|FALSE|YES|NO|ON|OFF)$"

bool is_variable_name(const char *key)
{
    return g_regex_match_simple("^[A-Z_][A-Z0-9_]*$", key, 0, 0);
}

/* Refuses a list of KEY:VALUE, as jemalloc's, in which one overrides another. */
static void require_distinct_keys(const struct manager_type *type, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++)
        (*item)[strcspn(*item, ":")] = '\0';
    for (char **item = items; *item; item++)
        if (g_strv_contains((const char *const *)item + 1, *item))
            fail_usage("%s: %s is set twice", type->name, *item);
}

static char **add_variable(char **settings, const struct manager_type *type, const char *name,
                           const char *value)
{
    const char *earlier = g_environ_getenv(settings, name);
    bool is_list = g_str_equal(name, "MALLOC_CONF");
    if (g_regex_match_simple(RESERVED_NAMES, name, 0, 0))
        fail_usage("%s: heapsim sets %s itself", type->name, name);
    if (g_str_equal(name, TUNABLES_VARIABLE))
        fail_usage("%s: %s tunes only the manager glibc", type->name, name);
    if (earlier && !is_list)
        fail_usage("%s: %s is set twice", type->name, name);
    if (g_str_has_prefix(name, "MIMALLOC_") &&
        !g_regex_match_simple(MIMALLOC_VALUES, value, G_REGEX_CASELESS, 0))
        fail_usage("%s: %s is a number, yes or no, not '%s'", type->name, name, value);
    g_autofree char *joined = earlier ? g_strjoin(",", earlier, value, NULL) : g_strdup(value);
    if (is_list)
        require_distinct_keys(type, joined);
    return g_environ_setenv(settings, name, joined, TRUE);
}

static char **add_setting(char **settings, const struct manager_type *type, const char *setting)
{
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    assert(parts[0] && parts[1]);
    return (is_c_library(type) ? add_tunables : add_variable)(settings, type, parts[0], parts[1]);
}

char **library_settings(const struct manager_type *type)
{
    char **settings = g_strdupv((char *[]){NULL});
    for (size_t index = 0; index < G_N_ELEMENTS(spellings); index++) {
        const struct spelling *spelling = &spellings[index];
        uint64_t chosen = option_value(choices_of(type), spelling->key, NOT_SET);
        if (!g_str_equal(spelling->manager, type->class->name) || chosen == NOT_SET)
            continue;
        g_autofree char *setting = g_strdup_printf("%s%lu", spelling->start, chosen);
        settings = add_setting(settings, type, setting);
    }
    for (const char *const *variable = type->variables; variable && *variable; variable++)
        settings = add_setting(settings, type, *variable);
    return settings;
}

void require_sound_settings(const struct manager_type *type)
{
    g_strfreev(library_settings(type));
}
