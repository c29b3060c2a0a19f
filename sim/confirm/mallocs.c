#include "sim/confirm/mallocs.h"

#include "allocators/real/libraries.h"
#include "allocators/real/settings.h"
#include "traces/recording/environment.h"

static void remove_inherited_settings(struct trial *trial)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_regex_match_simple(MALLOC_SETTING_NAMES, *name, 0, 0))
            trial->environment = g_environ_unsetenv(trial->environment, *name);
}

/* The shell's tunables stay, but for malloc's. `chosen` may be null. */
static void set_tunables(struct trial *trial, const char *chosen)
{
    const char *inherited = g_getenv(TUNABLES_VARIABLE);
    g_auto(GStrv) items = g_strsplit(inherited ? inherited : "", ":", -1);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **item = items; *item; item++)
        if (!g_str_has_prefix(*item, "glibc.malloc."))
            g_strv_builder_add(kept, *item);
    g_strv_builder_add_many(kept, chosen, NULL);
    g_auto(GStrv) all = g_strv_builder_end(kept);
    g_autofree char *list = g_strjoinv(":", all);
    set_variable(trial, TUNABLES_VARIABLE, list);
}

/* The C library goes last, or it would also undo whatever else the user has preloaded. */
static void preload_malloc(struct trial *trial, const struct manager_type *type)
{
    g_autofree char *path = library_path(type);
    const char *earlier = g_environ_getenv(trial->environment, "LD_PRELOAD");
    if (is_c_library(type) && earlier) {
        g_autofree char *list = g_strjoin(":", earlier, path, NULL);
        set_variable(trial, "LD_PRELOAD", list);
    } else {
        preload(trial, path);
    }
}

void set_up_malloc(struct trial *trial, const struct contender *contender)
{
    remove_inherited_settings(trial);
    g_auto(GStrv) settings = library_settings(contender->type);
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        set_variable(trial, parts[0], parts[1]);
    }
    set_tunables(trial, g_environ_getenv(settings, TUNABLES_VARIABLE));
    if (contender->needs_cxx_library)
        preload(trial, CXX_LIBRARY);
    preload_malloc(trial, contender->type);
}
