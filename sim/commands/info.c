#include "sim/commands/command.h"
#include "sim/tape/describe.h"
#include "support/fail.h"

static gboolean as_json;

static int info(char **operands)
{
    struct tape *tape = tape_open(operands[0], ANY_GRAIN);
    print_object(describe_trace(tape), as_json);
    tape_close(tape);
    return STATUS_DONE;
}

const struct command info_command = {
    .name = "info",
    .operands = "TRACE",
    .summary = "Show a trace's totals, peak sizes and origin",
    .examples = "  heapsim info gawk.hst",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = (const struct command_option[]){JSON_OPTION(&as_json), {0}},
    .run = info,
};
