#include "sim/commands/command.h"
#include "sim/machine/host.h"
#include "support/fail.h"
#include "support/files.h"

static char *output_path;

static int measure(char **operands)
{
    (void)operands;
    struct output output = output_path ? output_open(output_path) : (struct output){0};
    g_autofree char *text = measure_host();
    if (output_path) {
        output_write(&output, text, strlen(text));
        output_commit(&output);
    } else {
        fputs(text, stdout);
    }
    return STATUS_DONE;
}

const struct command machine_command = {
    .name = "machine",
    .operands = "[-o FILE]",
    .summary = "Measure this computer again, as the machine 'host'",
    .examples = "  heapsim machine\n"
                "  heapsim machine -o server.machine",
    .options =
        (const struct command_option[]){
            TEXT_OPTION("output", 'o', &output_path, "FILE", "Write the machine file there"), {0}},
    .run = measure,
};
