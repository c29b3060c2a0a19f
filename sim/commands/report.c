#include "sim/commands/command.h"
#include "sim/commands/python.h"
#include "sim/sweep/folder.h"
#include "support/fail.h"
#include "support/files.h"

#include <errno.h>
#include <unistd.h>

/* Python inherits the lock on the folder, and is told which files there it may remove. */
static int report(char **operands)
{
    const char *folder = operands[0];
    const char *python = report_python();
    lock_folder(folder);
    refuse_foreign_report(folder);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, python, "-B", companion_path("report"), folder, NULL);
    g_autoptr(GPtrArray) old_names = report_files(folder);
    for (guint index = 0; index < old_names->len; index++)
        g_strv_builder_add(command, old_names->pdata[index]);
    execvp(python, g_strv_builder_end(command));
    fail("cannot run %s: %s; " PYTHON_ADVICE, python, g_strerror(errno));
}

const struct command report_command = {
    .name = "report",
    .operands = "DIR",
    .summary = "Write a sweep's report, DIR/report.html, and its figures",
    .examples = "  heapsim report study",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = report,
};
