#include "sim/commands/record.h"
#include "support/fail.h"
#include "support/files.h"

static char *trace_path;
static struct record_request asked;

static const struct command_option options[] = {
    TEXT_OPTION("output", 'o', &trace_path, "FILE", "Write the trace here"),
    RECORD_OPTIONS(asked),
    {0},
};

const struct recording *prepare_recording(struct record_request *request, char **command)
{
    request->recording.command = command;
    request->recording.window = parse_window(request->start, request->stop);
    check_recording(&request->recording);
    return &request->recording;
}

/* What the program may read: itself, its standard input, and files in its arguments, as they are
 * or in the forms --input=FILE, @FILE and A.jar:B.jar. */
static void refuse_inputs(char **command)
{
    g_autofree char *program = g_find_program_in_path(command[0]);
    refuse_same_file(trace_path, program);
    refuse_same_file(trace_path, "-");
    for (char **word = command; *word; word++) {
        refuse_same_file(trace_path, *word);
        g_auto(GStrv) parts = g_strsplit_set(*word, "=@:", -1);
        for (char **part = parts; *part; part++)
            refuse_same_file(trace_path, *part);
    }
}

static int run(char **operands)
{
    if (!trace_path || !*trace_path)
        fail_usage("record needs -o FILE for the trace");
    const struct recording *recording = prepare_recording(&asked, operands);
    refuse_inputs(operands);
    return record(recording, trace_path).status;
}

const struct command record_command = {
    .name = "record",
    .operands = "-o TRACE -- PROGRAM [ARGUMENT...]",
    .summary = "Record a native or Java program's heap as a trace",
    .examples = "  heapsim record -o sort.hst -- sort words.txt\n"
                "  heapsim record -o server.hst --start SIGUSR1 --stop 30s -- redis-server\n"
                "  heapsim record -o app.hst --warmup 2 -- java -jar app.jar input.xml",
    .fewest_operands = 1,
    .most_operands = G_MAXINT,
    .runs_a_program = TRUE,
    .options = options,
    .run = run,
};
