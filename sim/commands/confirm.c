#include "sim/commands/command.h"
#include "sim/commands/python.h"
#include "sim/confirm/contenders.h"
#include "sim/confirm/describe.h"
#include "sim/confirm/following.h"
#include "sim/confirm/proof.h"
#include "sim/confirm/rounds.h"
#include "sim/confirm/spread.h"
#include "sim/confirm/table.h"
#include "sim/machine/settings.h"
#include "sim/replay/replay.h"
#include "sim/runs/applicability.h"
#include "sim/runs/heap_size.h"
#include "sim/runs/managers.h"
#include "sim/runs/sampling.h"
#include "sim/sweep/folder.h"
#include "support/fail.h"
#include "support/interruptions.h"

#define USUAL_HEAPS "1.5x,2x,3x"

enum { USUAL_RUNS = 10, FEWEST_RUNS_TO_CONFIRM = 6, NOT_GIVEN = INT_MIN };

static char *manager_names, *heaps_text, *machine_name, *oracle_name, *folder, **program;
static int runs = NOT_GIVEN;
static gboolean poisons, as_json;

static void check_usage(enum oracle oracle)
{
    if (!program || !*program)
        fail_usage("confirm needs the command to run, after --; a trace does not hold it");
    if (runs != NOT_GIVEN && (runs < 1 || runs > MOST_VALUES))
        fail_usage("--runs is from 1 to %d, not %d", MOST_VALUES, runs);
    if (poisons && oracle == ORACLE_PROGRAM)
        fail_usage("--poison tests an oracle; add --oracle live or --oracle reach");
    if (poisons && (runs != NOT_GIVEN || machine_name))
        fail_usage("--poison measures and predicts nothing, so it takes no --runs or --machine");
    if (folder && (as_json || oracle != ORACLE_PROGRAM))
        fail_usage("-o adds the program's own runs to a report, so it takes no --json or --oracle");
    if (folder && runs != NOT_GIVEN && runs < FEWEST_RUNS_TO_CONFIRM)
        fail_usage("-o needs at least %d runs, to tell a difference from noise",
                   FEWEST_RUNS_TO_CONFIRM);
    g_autofree char *found = g_find_program_in_path(*program);
    if (!found)
        fail("cannot run %s: there is no such program", *program);
}

static void prove(struct confirmation *confirmation, const GPtrArray *types)
{
    for (guint index = 0; index < types->len; index++)
        add_contender(confirmation, types->pdata[index], confirmation->oracle, 0);
    json_t *proofs = prove_oracle(confirmation);
    if (proofs)
        print_object(proofs, as_json);
}

/* The report finds it by the trace's checksum. */
static void keep(const struct tape *tape, const json_t *described)
{
    g_autofree char *inner = g_build_filename(folder, "confirmed", NULL);
    g_autofree char *path = g_strdup_printf("%s/%s.json", inner, tape->checksum);
    make_folder(inner);
    save_json(path, described);
}

/* The replays come first, so that none runs beside a real run. */
static void compare(struct confirmation *confirmation, const GPtrArray *types, const GArray *heaps,
                    const struct machine_spec *machine)
{
    warn_of_skewed_runs(confirmation->tape);
    for (guint index = 0; index < types->len; index++)
        add_predicted(confirmation, types->pdata[index], heaps, machine);
    run_rounds(confirmation, runs == NOT_GIVEN ? USUAL_RUNS : runs);
    json_auto_t *described = describe_confirmation(confirmation);
    if (as_json)
        write_json(stdout, described);
    else
        print_confirmation(described);
    if (folder && !is_interrupted())
        keep(confirmation->tape, described);
}

static int confirm(char **operands)
{
    enum oracle oracle = oracle_name ? find_oracle(oracle_name) : ORACLE_PROGRAM;
    check_usage(oracle);
    g_autoptr(GArray) heaps = parse_heap_sizes(heaps_text ? heaps_text : USUAL_HEAPS);
    struct machine_spec machine = load_machine(machine_name ? machine_name : "host");
    struct tape *tape = tape_open(operands[0], quickest_grain(&machine, find_manager("glibc")));
    if (folder) {
        require_swept(folder, tape->checksum, tape->name);
        refuse_foreign_report(folder);
        require_report(true);
    }
    struct confirmation confirmation = confirmation_start(tape, program, oracle);
    if (heaps_text && !confirmation.is_java)
        fail_usage("--heaps sets a Java VM's heap, and %s is of a native program", tape->name);
    if (oracle != ORACLE_PROGRAM)
        require_followable(&confirmation);
    g_autoptr(GPtrArray) types = choose_real_managers(&confirmation, manager_names);
    if (poisons)
        prove(&confirmation, types);
    else
        compare(&confirmation, types, heaps, &machine);
    confirmation_free(&confirmation);
    tape_close(tape);
    fflush(stdout);
    allow_interruptions();
    if (folder) {
        putchar('\n');
        write_report("answer", folder, NULL);
    }
    return STATUS_DONE;
}

const struct command confirm_command = {
    .name = "confirm",
    .operands = "TRACE -- COMMAND...",
    .summary = "Run the real program, and put its figures beside the predictions",
    .examples = "  heapsim confirm app.hst -- ./app input\n"
                "  heapsim confirm app.hst --managers glibc,jemalloc:decay=0/1000 -- ./app input\n"
                "  heapsim confirm app.hst --heaps 32M,64M -- java -jar app.jar\n"
                "  heapsim confirm app.hst --oracle live --poison -- ./app input",
    .fewest_operands = 1,
    .most_operands = 1,
    .program = &program,
    .options =
        (const struct command_option[]){
            TEXT_OPTION(
                "managers", 0, &manager_names, "A,B",
                "Real mallocs, or the VM's collectors (default: all); the first is the baseline"),
            TEXT_OPTION("heaps", 0, &heaps_text, "LIST",
                        "For Java, the values of -Xmx (default " USUAL_HEAPS ")"),
            NUMBER_OPTION("runs", 0, &runs, "Measured runs of each (default 10)"),
            TEXT_OPTION("machine", 0, &machine_name, "NAME|FILE",
                        "What to predict for: host (default), modern, g5, or a machine file"),
            TEXT_OPTION("oracle", 0, &oracle_name, "NAME",
                        "Also run with the frees of live or reach in place of the program's"),
            FLAG_OPTION("poison", &poisons,
                        "Only test the oracle: overwrite what it frees, and compare the output"),
            TEXT_OPTION("output", 'o', &folder, "DIR",
                        "A study of this trace, whose answer then rests on the real runs"),
            JSON_OPTION(&as_json),
            {0}},
    .run = confirm,
};
