/* Record, sweep and report in one step, with defaults for choosing a manager today. */
#include "sim/commands/python.h"
#include "sim/commands/record.h"
#include "sim/commands/sweep.h"
#include "sim/runs/managers.h"
#include "support/fail.h"
#include "traces/recording/java.h"
#include "traces/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define NATIVE_MANAGERS "glibc,jemalloc,mimalloc,tcmalloc,boehm,lea,genms,genimmix,marksweep"
#define JAVA_MANAGERS "serial,genms,genimmix,marksweep,semispace,rcimmix,lea"

/* Nobody deploys at 1x, and a replay there can cost more than all of these. */
#define STUDY_HEAPS "1.25x,1.5x,2x,3x,5x"

static struct sweep_request request = {.heaps = STUDY_HEAPS, .machine = "host", .jobs = NOT_GIVEN};
static char **program;
static struct record_request to_record;

static char *name_program(void)
{
    g_autofree char *path = g_find_program_in_path(program[0]);
    const char *target = is_java(path) ? java_program(program) : NULL;
    if (target && (g_str_has_suffix(target, ".jar") || g_str_has_suffix(target, ".java")))
        return short_name(target);
    return g_path_get_basename(target ? target : program[0]);
}

/* Returns a descriptor that holds the folder against other studies, or -1 if one is recording there
 * or has left files that this one would replace. */
static int claim_folder(const char *folder, const char *trace_name)
{
    make_folder(folder);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    bool is_taken = flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    const char *names[] = {trace_name,  "sweep.json",  "results.csv",
                           "report.md", "report.html", "answer.json"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++)
        is_taken |= faccessat(lock, names[index], F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    if (!is_taken)
        return lock;
    close(lock);
    return -1;
}

/* The first that is free of NAME-study, NAME-study-2 and so on. */
static int claim_default_folder(const char *name, const char *trace_name)
{
    for (int number = 1;; number++) {
        request.folder = g_strdup_printf(number > 1 ? "%s-study-%d" : "%s-study", name, number);
        int lock = claim_folder(request.folder, trace_name);
        if (lock >= 0)
            return lock;
        g_free(request.folder);
    }
}

/* A run that failed has seldom done the work that was meant, and its report would look as good. */
[[noreturn]] static void fail_after_program(int status, const char *trace_path)
{
    fail("%s ended with status %d, so the study stops here; if that is normal, go on "
         "with your options and: "
         "heapsim study -o %s %s",
         program[0], status, g_shell_quote(request.folder), g_shell_quote(trace_path));
}

static char *record_program(struct sweep *sweep)
{
    const struct recording *recording = prepare_recording(&to_record, program);
    g_autofree char *name = name_program();
    g_autofree char *trace_name = g_strconcat(name, ".hst", NULL);
    int lock = request.folder ? claim_folder(request.folder, trace_name)
                              : claim_default_folder(name, trace_name);
    if (lock < 0)
        fail_usage("%s holds another study; choose another folder, or to go on with a trace that "
                   "is there, name it in place of the program",
                   request.folder);
    place_sweep(sweep, &request);
    char *trace_path = g_build_filename(request.folder, trace_name, NULL);
    fprintf(stderr, "[recording] %s\n", trace_path);
    struct outcome outcome = record(recording, trace_path);
    close(lock);
    if (outcome.status && !outcome.was_stopped)
        fail_after_program(outcome.status, trace_path);
    return trace_path;
}

static char *take_trace(struct sweep *sweep, char *path)
{
    const struct recording *unwanted = &to_record.recording;
    if (unwanted->warmup_runs || unwanted->process_name || unwanted->others_folder ||
        to_record.start || to_record.stop)
        fail_usage("--warmup, --start, --stop, --process and --others go with a program, not with "
                   "a trace");
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        fail("%s is not a trace's file; a program goes after --", path);
    g_autofree char *name = short_name(path);
    g_autofree char *trace_name = g_strconcat(name, ".hst", NULL);
    if (!request.folder)
        close(claim_default_folder(name, trace_name));
    place_sweep(sweep, &request);
    return path;
}

/* An imported trace goes by whether its program frees. */
static const char *managers_for(const struct sweep *sweep, const char *trace_path)
{
    struct tape *tape = tape_open(trace_path, grain_in_sweep(sweep, find_manager("genms")));
    bool is_native = tape_has_frees(tape) || source_of(tape->notes) == SOURCE_NATIVE;
    tape_close(tape);
    return is_native ? NATIVE_MANAGERS : JAVA_MANAGERS;
}

static int study(char **operands)
{
    char *given_trace = operands[0];
    if (given_trace ? program != NULL : !program || !program[0])
        fail_usage("study needs one trace, or a program after --; add --help for examples");
    if (request.folder && !*request.folder)
        fail_usage("-o needs the name of a folder");
    struct sweep sweep = prepare_sweep(&request);
    require_report(true);
    char *traces[] = {given_trace ? take_trace(&sweep, given_trace) : record_program(&sweep), NULL};

    sweep.is_study = true;
    tell_progress_of_tapes();
    fprintf(stderr, "[finding when objects die] %s\n", traces[0]);
    complete_sweep(&sweep, traces, request.managers ? NULL : managers_for(&sweep, traces[0]), NULL);
    fprintf(stderr, "[reporting] %s\n", request.folder);
    write_report("answer", request.folder, NULL);
}

const struct command study_command = {
    .name = "study",
    .operands = "[-o DIR] {-- PROGRAM [ARGUMENT...] | TRACE}",
    .summary = "Record a program, compare memory managers on it, and write a report",
    .examples = "  heapsim study -- sort words.txt\n"
                "  heapsim study -o app --warmup 2 -- java -jar app.jar input.xml\n"
                "  heapsim study -o app app/app.hst --machine modern",
    .most_operands = 1,
    .program = &program,
    .options =
        (const struct command_option[]){
            TEXT_OPTION("output", 'o', &request.folder, "DIR",
                        "Where the trace and the report go (default: a new NAME-study)"),
            RECORD_OPTIONS(to_record),
            SWEEP_OPTIONS(request, NATIVE_MANAGERS "; for Java " JAVA_MANAGERS, STUDY_HEAPS),
            TEXT_OPTION("machine", 0, &request.machine, "NAME|FILE",
                        "host (default: this computer), modern, g5, or a machine file"),
            {0}},
    .run = study,
};
