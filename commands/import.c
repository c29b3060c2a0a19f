#include "commands/command.h"
#include "support/fail.h"
#include "traces/read.h"

static char *output_path, *format_name;

static int import(char **operands)
{
    if (!output_path)
        fail_usage("import needs -o FILE, the trace to write");
    refuse_same_file(output_path, operands[0]);
    struct input input = input_open(operands[0]);
    const struct trace_format *format = choose_trace_format(&input, format_name);
    struct output output = output_open(output_path);
    convert_trace(format, &input, &output);
    output_commit(&output);
    input_close(&input);
    return STATUS_DONE;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE -o TRACE",
    .summary = "Convert a text trace to a binary one",
    .examples = "  heapsim import events.txt.gz -o events.hst\n"
                "  ./my-runtime | heapsim import - -o events.hst",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            TEXT_OPTION("output", 'o', &output_path, "TRACE", "The binary trace to write"),
            TEXT_OPTION("format", 0, &format_name, "NAME", "The input's format (default: detect)"),
            {0}},
    .run = import,
};
