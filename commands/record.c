#include "traces/record.h"
#include "commands/command.h"
#include "support/fail.h"
#include "support/files.h"
#include "traces/record_java.h"

static char *trace_path;
static int warmup_runs;

static const struct command_option options[] = {
    TEXT_OPTION("output", 'o', &trace_path, "FILE", "Write the trace here"),
    NUMBER_OPTION("warmup", 0, &warmup_runs, "Run a Java program N times first, in the same VM"),
    {0},
};

/* glibc would copy large blocks with `rep movsb`, which Valgrind runs a byte at a time. */
static char **environment_with_vector_copies(void)
{
    const char *own = g_getenv("GLIBC_TUNABLES");
    g_autofree char *tunables =
        g_strjoin(":", "glibc.cpu.x86_rep_movsb_threshold=0x1000000000",
                  "glibc.cpu.x86_rep_stosb_threshold=0x1000000000", own, NULL);
    return g_environ_setenv(g_get_environ(), "GLIBC_TUNABLES", tunables, TRUE);
}

static char *program_note(const char *program)
{
    g_autofree char *name = g_filename_display_basename(program);
    for (char *letter = name; *letter; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = '?';
    return g_strconcat("program ", name, NULL);
}

static int run(char **operands)
{
    if (!trace_path)
        fail_usage("record needs -o FILE for the trace");
    g_autofree char *program = g_find_program_in_path(operands[0]);
    if (!program)
        fail("cannot run %s: there is no such program", operands[0]);
    if (warmup_runs < 0 || (warmup_runs && !is_java(program)))
        fail_usage("--warmup takes a count of runs, and a command that starts with java");
    refuse_same_file(trace_path, program);

    g_autoptr(GPtrArray) valgrind_options = g_ptr_array_new();
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) environment = environment_with_vector_copies();
    struct recording recording = {"native", valgrind_options, command, notes, environment};
    for (char **word = operands; *word; word++) {
        refuse_same_file(trace_path, *word);
        g_ptr_array_add(command, g_strdup(*word));
    }
    g_ptr_array_add(notes, program_note(program));
    if (is_java(program))
        prepare_java(&recording, program, warmup_runs);
    return record(&recording, trace_path);
}

const struct command record_command = {
    .name = "record",
    .operands = "-o TRACE -- PROGRAM [ARGUMENT...]",
    .summary = "Record a native or Java program's heap as a trace",
    .examples = "  heapsim record -o sort.hst -- sort words.txt\n"
                "  heapsim record -o app.hst --warmup 2 -- java -jar app.jar input.xml\n",
    .fewest_operands = 1,
    .most_operands = G_MAXINT,
    .runs_a_program = TRUE,
    .options = options,
    .run = run,
};
