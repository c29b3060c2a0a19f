#include "sim/confirm/disguise.h"

#include "allocators/real/settings.h"
#include "support/fail.h"
#include "traces/recording/environment.h"

#define VALGRIND_PRELOAD VALGRIND_FOLDER "/vgpreload_core-amd64-linux.so"

static void add_edit(GString *edits, const char *edit, size_t bytes)
{
    g_string_append_c(g_string_append_len(edits, edit, (gssize)bytes), '\0');
}

/* `inherited` may be null. */
static void add_list(GString *edits, const char *setting, const char *inherited)
{
    g_autofree char *edit = g_strjoin(":", setting, inherited, NULL);
    add_edit(edits, edit, strlen(edit));
}

/* At an exec, Valgrind leaves LD_PRELOAD set though empty, and adds VALGRIND_LIB. */
static void add_recorder_variables(GString *edits, bool follows_exec)
{
    const char *preloaded = g_getenv("LD_PRELOAD");
    add_list(edits, TUNABLES_VARIABLE "=" VECTOR_COPIES, g_getenv(TUNABLES_VARIABLE));
    add_list(edits, "LD_PRELOAD=" VALGRIND_PRELOAD, !preloaded && follows_exec ? "" : preloaded);
    if (follows_exec)
        add_list(edits, "VALGRIND_LIB=" VALGRIND_FOLDER, NULL);
}

void write_disguise(const struct confirmation *confirmation, const struct contender *contender,
                    char edits[EDIT_BYTES])
{
    g_autoptr(GString) all = g_string_new("");
    add_edit(all, SCRIPT_VARIABLE, strlen(SCRIPT_VARIABLE));
    g_auto(GStrv) settings = library_settings(contender->type);
    for (char **setting = settings; *setting; setting++)
        if (!g_str_has_prefix(*setting, TUNABLES_VARIABLE "="))
            add_edit(all, *setting, strcspn(*setting, "="));
    g_autofree char *first = g_path_get_basename(confirmation->command[0]);
    add_recorder_variables(all, !g_str_equal(first, confirmation->program));
    if (all->len >= EDIT_BYTES)
        fail("LD_PRELOAD and " TUNABLES_VARIABLE " exceed the limit of %d bytes", EDIT_BYTES);
    memcpy(edits, all->str, all->len + 1);
}
