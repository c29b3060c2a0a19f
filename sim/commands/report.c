#include "sim/commands/command.h"
#include "sim/commands/python.h"

static char *baseline;

static int report(char **operands)
{
    write_report("report", operands[0], baseline);
}

const struct command report_command = {
    .name = "report",
    .operands = "DIR",
    .summary = "Write a sweep's report, DIR/report.html, and its figures",
    .examples = "  heapsim report study",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            TEXT_OPTION(
                "baseline", 0, &baseline, "NAME@ORACLE",
                "What the ratios are to, such as lea@reach (default: the program's malloc)"),
            {0}},
    .run = report,
};
