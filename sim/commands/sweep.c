#include "sim/commands/sweep.h"
#include "sim/machine/settings.h"
#include "sim/runs/managers.h"
#include "sim/sweep/cluster.h"
#include "sim/sweep/folder.h"
#include "sim/sweep/task.h"
#include "support/fail.h"
#include "support/parallel.h"

#define DEFAULT_MANAGERS "lea,msexplicit,semispace,marksweep,copyms,gencopy,genms"
#define DEFAULT_HEAPS "1x:4x:0.25"

static struct sweep_request request = {
    .heaps = DEFAULT_HEAPS, .machine = DEFAULT_MACHINE, .jobs = NOT_GIVEN};
static gboolean uses_slurm;
static GPtrArray *sbatch_options;
static int array_size = NOT_GIVEN;

static GPtrArray *parse_managers(const char *text)
{
    GPtrArray *types = g_ptr_array_new();
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    for (char **name = names; *name; name++)
        add_managers(types, g_strstrip(*name));
    if (!types->len)
        fail_usage("the list of managers is empty");
    return types;
}

static unsigned parse_oracles(const char *text)
{
    unsigned oracles = 0;
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    for (char **name = names; *name; name++)
        oracles |= 1U << find_oracle(g_strstrip(*name));
    return oracles;
}

/* Returns 0 for one that was not given. */
static int positive(int number, const char *option)
{
    if (number != NOT_GIVEN && number < 1)
        fail_usage("%s must be at least 1", option);
    return MAX(number, 0);
}

static void set_managers(struct sweep *sweep, const char *text)
{
    sweep->types = parse_managers(text);
    put(sweep->options, "managers", json_text(text));
}

struct sweep prepare_sweep(const struct sweep_request *asked)
{
    const char *oracles = asked->oracles ? asked->oracles : "";
    int jobs = positive(asked->jobs, "-j");
    struct sweep sweep = {.types_are_named = asked->managers,
                          .heaps = parse_heap_sizes(asked->heaps),
                          .oracles = parse_oracles(oracles),
                          .pages_heap_only = pages_heap_only(asked->paging),
                          .is_exact = asked->is_exact,
                          .jobs = jobs ? jobs : usable_cores(),
                          .options =
                              json_pack("{sssoso}", "managers", "", "heaps",
                                        json_text(asked->heaps), "oracles", json_text(oracles))};
    put(sweep.options, "paging", json_string(sweep.pages_heap_only ? "heap" : "process"));
    if (asked->managers)
        set_managers(&sweep, asked->managers);
    for (guint index = 0; asked->managers && index < sweep.types->len; index++) {
        const struct manager_type *type = sweep.types->pdata[index];
        char *reason = type->class->missing ? type->class->missing(type) : NULL;
        if (reason)
            fail("%s", reason);
    }
    sweep.machine = load_machine(asked->machine); /* last, since `host` may take seconds */
    return sweep;
}

static void take_folder(struct sweep *sweep, const struct sweep_request *asked)
{
    sweep->folder = asked->folder;
    refuse_as_table(sweep->folder, asked->machine);
    refuse_foreign_tables(sweep->folder);
}

void place_sweep(struct sweep *sweep, const struct sweep_request *asked)
{
    take_folder(sweep, asked);
    refuse_foreign_report(sweep->folder);
}

void complete_sweep(struct sweep *sweep, char **trace_paths, const char *default_managers,
                    struct slurm *slurm)
{
    if (!sweep->types_are_named)
        set_managers(sweep, default_managers);
    if (slurm)
        prepare_cluster(sweep, slurm, trace_paths);
    open_traces(sweep, trace_paths);
    plan_sweep(sweep);
    if (slurm)
        run_sweep_on_cluster(sweep, slurm);
    else
        run_sweep(sweep);
    write_tables(sweep);
    free_sweep(sweep);
}

static int sweep(char **operands)
{
    if (!request.folder || !*request.folder)
        fail_usage("sweep needs -o DIR, the folder for the results");
    if (!uses_slurm && (sbatch_options || array_size != NOT_GIVEN))
        fail_usage("--sbatch and --array-size go with --slurm");
    struct sweep sweep = prepare_sweep(&request);
    for (char **path = operands; *path; path++)
        refuse_as_table(request.folder, *path);
    take_folder(&sweep, &request);
    g_autofree char *program = program_path(); /* now, before a rebuild can unlink it */
    struct slurm slurm = {.program = program,
                          .sbatch_options = sbatch_options,
                          .most_at_once = positive(request.jobs, "-j"),
                          .most_in_array = positive(array_size, "--array-size")};
    tell_progress_of_tapes();
    complete_sweep(&sweep, operands, DEFAULT_MANAGERS, uses_slurm ? &slurm : NULL);
    g_autofree char *results = g_build_filename(request.folder, "results.csv", NULL);
    puts(results);
    return STATUS_DONE;
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "TRACE... -o DIR",
    .summary = "Replay traces against many managers and heap sizes",
    .examples = "  heapsim sweep gawk.hst sqlite.hst -o study\n"
                "  heapsim sweep gawk.hst -o study --managers lea,genms --heaps 16M:64M:16M,10x\n"
                "  heapsim sweep *.hst -o study --slurm --sbatch '--partition=short --time=30'",
    .fewest_operands = 1,
    .most_operands = INT_MAX,
    .options =
        (const struct command_option[]){
            TEXT_OPTION("output", 'o', &request.folder, "DIR",
                        "Where results go; finished points there are kept"),
            SWEEP_OPTIONS(request, DEFAULT_MANAGERS, DEFAULT_HEAPS),
            MACHINE_OPTION(&request.machine),
            FLAG_OPTION("slurm", &uses_slurm,
                        "Run on a Slurm cluster; -j limits the tasks at once"),
            WORDS_OPTION("sbatch", &sbatch_options, "OPTIONS",
                         "For sbatch: the partition, account, time, memory and so on"),
            NUMBER_OPTION("array-size", 0, &array_size,
                          "The most tasks to queue at once (default: the cluster's MaxArraySize)"),
            {0}},
    .run = sweep,
};

static int sweep_task(char **operands)
{
    guint64 index;
    if (!g_ascii_string_to_unsigned(operands[1], 10, 0, INT_MAX, &index, NULL))
        fail_usage("'%s' is not a task's number", operands[1]);
    run_task(operands[0], index);
    return STATUS_DONE;
}

const struct command sweep_task_command = {
    .name = "sweep-task",
    .operands = "FILE NUMBER",
    .summary = "Run one task of a sweep, as 'sweep --slurm' has each node do",
    .examples = "  heapsim sweep-task study/slurm/heapsim-1f0c52aa/tasks.json 3",
    .fewest_operands = 2,
    .most_operands = 2,
    .run = sweep_task,
};
