#include "sim/commands/record.h"
#include "support/fail.h"
#include "support/files.h"
#include "support/printable.h"
#include "traces/record_java.h"
#include "traces/recorder/channel.h"

static char *trace_path;
static int warmup;
static gboolean weakens;

static const struct command_option options[] = {
    TEXT_OPTION("output", 'o', &trace_path, "FILE", "Write the trace here"),
    WARMUP_OPTION(&warmup),
    FLAG_OPTION("weak-soft", &weakens, "Java: a soft reference keeps nothing alive"),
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
    g_autofree char *note = g_strconcat("program ", name, NULL);
    return make_printable(note);
}

struct recording prepare_recording(char **command, int warmup_runs)
{
    g_autofree char *program = g_find_program_in_path(command[0]);
    if (!program)
        fail("cannot run %s: there is no such program", command[0]);
    if (warmup_runs < 0 || (warmup_runs && !is_java(program)))
        fail_usage("--warmup takes a count of runs, and a command that starts with java");

    struct recording recording = {.source = "native",
                                  .options = g_ptr_array_new(),
                                  .command = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                                  .notes = g_ptr_array_new_with_free_func(g_free),
                                  .environment = environment_with_vector_copies()};
    for (char **word = command; *word; word++)
        g_ptr_array_add(recording.command, g_strdup(*word));
    g_ptr_array_add(recording.notes, program_note(program));
    if (is_java(program))
        prepare_java(&recording, program, warmup_runs);
    else
        g_ptr_array_add(recording.options, "--read-inline-info=yes");
    return recording;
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
    struct recording recording = prepare_recording(operands, warmup);
    if (weakens && !g_str_equal(recording.source, "java"))
        fail_usage("--weak-soft takes a command that starts with java");
    if (weakens) {
        g_ptr_array_add(recording.options, WEAKEN_OPTION "=yes");
        g_ptr_array_add(recording.notes, g_strdup("soft_references weak"));
    }
    refuse_inputs(operands);
    return record(&recording, trace_path);
}

const struct command record_command = {
    .name = "record",
    .operands = "-o TRACE -- PROGRAM [ARGUMENT...]",
    .summary = "Record a native or Java program's heap as a trace",
    .examples = "  heapsim record -o sort.hst -- sort words.txt\n"
                "  heapsim record -o app.hst --warmup 2 -- java -jar app.jar input.xml",
    .fewest_operands = 1,
    .most_operands = G_MAXINT,
    .runs_a_program = TRUE,
    .options = options,
    .run = run,
};
