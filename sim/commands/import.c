#include "sim/commands/command.h"
#include "support/fail.h"
#include "traces/notes.h"
#include "traces/read.h"

static char *output_path, *format_name;
static gboolean salvages;

static void tell_limits(const char *name, const char *notes)
{
    for (const struct lack *lack = known_lacks; lack->name; lack++)
        if (notes_lack(notes, lack->name))
            warn_of_lack(name, lack);
    warn_if_irregular(name, notes);
    warn_if_partial(name, notes);
}

static int import(char **operands)
{
    if (!output_path)
        fail_usage("import needs -o FILE, the trace to write");
    refuse_same_file(output_path, operands[0]);
    struct input input = input_open(operands[0]);
    input.salvages = salvages;
    const struct trace_format *format = choose_trace_format(&input, format_name);
    struct output output = output_open(output_path);
    g_autofree char *notes = convert_trace(format, &input, &output);
    output_commit(&output);
    input_close(&input);
    tell_limits(output_path, notes);
    return STATUS_DONE;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE -o TRACE",
    .summary = "Convert a text trace, or another tool's, to a binary one",
    .examples = "  heapsim import events.txt.gz -o events.hst\n"
                "  ./my-runtime | heapsim import - -o events.hst\n"
                "  heapsim import heaptrack.gawk.4711.zst -o gawk.hst\n"
                "  heapsim import --salvage damaged.hst -o start.hst",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            TEXT_OPTION("output", 'o', &output_path, "TRACE", "The binary trace to write"),
            TEXT_OPTION("format", 0, &format_name, "NAME", "The input's format (default: detect)"),
            FLAG_OPTION("salvage", &salvages, "Keep what comes before the damage, marked partial"),
            {0}},
    .run = import,
};
