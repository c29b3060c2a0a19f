#include "sweep/sweep.h"
#include "commands/command.h"
#include "machine/settings.h"
#include "sim/managers.h"
#include "support/fail.h"

#include <sched.h>

#define DEFAULT_MANAGERS "lea,msexplicit,semispace,marksweep,copyms,gencopy,genms"
#define DEFAULT_HEAPS "1x:4x:0.25"

static char *folder, *manager_names, *oracle_list, *heap_list, *machine_name;
static int jobs = INT_MIN;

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

/* Those that this process may use, which on a cluster are fewer than the node has. */
static int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static int sweep(char **operands)
{
    if (!folder || !*folder)
        fail_usage("sweep needs -o DIR, the folder for the results");
    if (jobs != INT_MIN && jobs < 1)
        fail_usage("-j must be at least 1");
    struct sweep sweep = {.folder = folder,
                          .machine = load_machine(machine_name ? machine_name : DEFAULT_MACHINE),
                          .types = parse_managers(manager_names ? manager_names : DEFAULT_MANAGERS),
                          .heaps = parse_heap_sizes(heap_list ? heap_list : DEFAULT_HEAPS),
                          .oracles = parse_oracles(oracle_list ? oracle_list : ""),
                          .jobs = jobs > 0 ? jobs : usable_cores()};
    plan_sweep(&sweep, operands);
    run_sweep(&sweep);
    write_tables(&sweep);
    free_sweep(&sweep);
    g_autofree char *results = g_build_filename(folder, "results.csv", NULL);
    puts(results);
    return STATUS_DONE;
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "TRACE... -o DIR",
    .summary = "Replay traces against many managers and heap sizes",
    .examples = "  heapsim sweep gawk.hst sqlite.hst -o study\n"
                "  heapsim sweep gawk.hst -o study --managers lea,genms --heaps 16M:64M:16M,10x",
    .fewest_operands = 1,
    .most_operands = INT_MAX,
    .options =
        (const struct command_option[]){
            TEXT_OPTION("output", 'o', &folder, "DIR",
                        "Where results go; finished points there are kept"),
            TEXT_OPTION("managers", 0, &manager_names, "A,B", "Default: " DEFAULT_MANAGERS),
            TEXT_OPTION("heaps", 0, &heap_list, "LIST",
                        "Sizes and ranges (default " DEFAULT_HEAPS ")"),
            TEXT_OPTION(
                "oracles", 0, &oracle_list, "A,B",
                "For allocators (default: live, reach, and program if the trace has frees)"),
            MACHINE_OPTION(&machine_name),
            NUMBER_OPTION("jobs", 'j', &jobs, "Replays at once (default: all cores)"),
            {0}},
    .run = sweep,
};
