#include "sim/commands/command.h"
#include "sim/commands/python.h"
#include "support/fail.h"
#include "support/files.h"

#include <errno.h>
#include <unistd.h>

static int report(char **operands)
{
    const char *python = report_python();
    execlp(python, python, "-B", companion_path("report"), operands[0], NULL);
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
