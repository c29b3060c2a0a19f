#include "commands/command.h"
#include "support/fail.h"
#include "support/files.h"

#include <errno.h>
#include <unistd.h>

/* The system's Python is the one that sees the system's matplotlib. */
#define DEFAULT_PYTHON "/usr/bin/python3"

static int report(char **operands)
{
    const char *chosen = g_getenv("HEAPSIM_PYTHON");
    const char *python = chosen ? chosen : DEFAULT_PYTHON;
    execlp(python, python, "-B", companion_path("report"), operands[0], NULL);
    fail("cannot run %s: %s; install python3-matplotlib, or name a Python that has matplotlib in "
         "HEAPSIM_PYTHON",
         python, g_strerror(errno));
}

const struct command report_command = {
    .name = "report",
    .operands = "DIR",
    .summary = "Draw the figures and write the report of a sweep",
    .examples = "  heapsim report study",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = report,
};
