#include "sim/commands/command.h"
#include "sim/commands/python.h"

static int report(char **operands)
{
    write_report("report", operands[0]);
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
