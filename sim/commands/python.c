#include "sim/commands/python.h"

#include "sim/sweep/folder.h"
#include "support/fail.h"
#include "support/files.h"

#include <errno.h>
#include <unistd.h>

/* The system's Python is the one that sees the system's matplotlib. */
#define DEFAULT_PYTHON "/usr/bin/python3"
#define PYTHON_ADVICE                                                                              \
    "install python3-matplotlib, or name a Python that has matplotlib in HEAPSIM_PYTHON"

static GStrvBuilder *start_command(const char *task)
{
    const char *chosen = g_getenv("HEAPSIM_PYTHON");
    g_autofree char *folder = companion_path("report");
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, chosen ? chosen : DEFAULT_PYTHON, "-B", folder, task, NULL);
    return command;
}

void require_report(bool needs_page)
{
    g_autoptr(GStrvBuilder) builder = start_command(needs_page ? "check-page" : "check-figures");
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *cause = NULL;
    int status;
    if (g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &cause, &status,
                     NULL) &&
        !status)
        return;
    if (cause && g_str_has_prefix(cause, "heapsim: "))
        fail("%s", g_strchomp(cause) + strlen("heapsim: "));
    fail("%s cannot run the report; " PYTHON_ADVICE, command[0]);
}

void become_report(const char *task, char **arguments)
{
    GStrvBuilder *builder = start_command(task);
    g_strv_builder_addv(builder, (const char **)arguments);
    char **command = g_strv_builder_end(builder);
    fflush(stdout);
    execvp(command[0], command);
    fail("cannot run %s: %s; " PYTHON_ADVICE, command[0], g_strerror(errno));
}

/* Python inherits the lock on the folder, and is told which files there it may remove. */
void write_report(const char *task, const char *folder, const char *baseline)
{
    lock_folder(folder);
    refuse_foreign_report(folder);
    GPtrArray *arguments = report_files(folder);
    g_ptr_array_insert(arguments, 0, g_strdup(folder));
    g_ptr_array_insert(arguments, 1, g_strdup(baseline ? baseline : ""));
    g_ptr_array_add(arguments, NULL);
    become_report(task, (char **)arguments->pdata);
}
