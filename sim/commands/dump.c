#include "sim/commands/command.h"
#include "support/fail.h"
#include "traces/text_writer.h"

static int dump(char **operands)
{
    struct input input = input_open(operands[0]);
    print_trace(&input);
    input_close(&input);
    return STATUS_DONE;
}

const struct command dump_command = {
    .name = "dump",
    .operands = "TRACE",
    .summary = "Print a trace as text",
    .examples = "  heapsim dump gawk.hst | head",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = dump,
};
