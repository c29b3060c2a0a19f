#include "sim/commands/command.h"
#include "sim/commands/paging.h"
#include "sim/machine/settings.h"
#include "sim/native/native.h"
#include "sim/runs/applicability.h"
#include "sim/runs/managers.h"
#include "sim/runs/minimum_heap.h"
#include "sim/runs/perform.h"
#include "sim/runs/results.h"
#include "sim/runs/sampling.h"
#include "sim/tape/claims.h"
#include "sim/tape/describe.h"
#include "sim/tape/xmx.h"
#include "support/fail.h"
#include "support/sizes.h"

static char *manager_name, *oracle_name, *heap_text, *machine_name, *ram_text, *paging_text,
    *log_path;
static gboolean checks, as_json, counts_operations, is_native, native_only, is_exact;

enum { NATIVE_REPEATS = 3 };

static uint64_t parse_ram_pages(const char *text)
{
    uint64_t bytes;
    if (!parse_size(text, &bytes) || bytes < PAGE_BYTES)
        fail_usage("--ram '%s' is not a size of at least one page (4K); write 64M", text);
    return bytes / PAGE_BYTES;
}

static double best_seconds(const struct tape *tape, const struct run_options *options, bool idle)
{
    double best = INFINITY;
    for (int repeat = 0; repeat < NATIVE_REPEATS; repeat++)
        best = fmin(best, replay_natively(tape, options, idle).seconds);
    return best;
}

static json_t *time_natively(const struct tape *tape, const struct run_options *options)
{
    double seconds = best_seconds(tape, options, false);
    double loop = best_seconds(tape, options, true);
    return json_pack("{sfsfsf}", "seconds", seconds, "loop_seconds", loop, "net_seconds",
                     seconds - loop);
}

static json_t *replay(const struct tape *tape, struct run_options *options, struct heap_size heap)
{
    uint64_t minimum = choose_heap(tape, options, heap);
    struct run_result result;
    if (options->collection_log) /* which cannot be written twice */
        raise_unlucky_heap(tape, options, minimum);
    if (native_only)
        result = replay_natively(tape, options, false);
    else
        perform_runs(tape, options, &result, 1);
    if (!result.fits && !native_only && raise_unlucky_heap(tape, options, minimum))
        perform_runs(tape, options, &result, 1);
    if (!result.fits)
        fail_to_fit(tape, options, &result);

    if (result.missed_deadlines)
        fprintf(stderr,
                "heapsim: %s could not keep to its schedule %lu times; a larger heap may let it\n",
                options->type->name, result.missed_deadlines);

    if (native_only)
        return json_pack("{sf}", "seconds", result.seconds);
    if (counts_operations)
        return describe_operations(options, &result);
    json_t *described = describe_run(options, heap, minimum, &result);
    bool tells_xmx = minimum && has_xmx(options->type->name);
    if (tells_xmx)
        put_least_xmx(described, tape, options->type->name, minimum);
    json_auto_t *withheld =
        describe_withheld(tape, 1U << FIGURE_RESIDENT | (unsigned)tells_xmx << FIGURE_XMX);
    if (json_object_size(withheld))
        put(described, "withheld", json_incref(withheld));
    if (is_native)
        put(described, "native", time_natively(tape, options));
    return described;
}

/* For people, the time stack is in seconds and shares, and leaves out what is 0. */
static void put_seconds(json_t *described, bool spells_stack)
{
    double hertz = json_number_value(json_object_get(described, "clock_hz"));
    double cycles = json_number_value(json_object_get(described, "cycles"));
    json_auto_t *stack = json_incref(json_object_get(described, "time"));
    json_object_del(described, "time");
    put(described, "seconds", json_real(cycles / hertz));
    json_t *shown = put(described, "time", spells_stack ? json_object() : json_incref(stack));
    const char *part;
    json_t *value;
    json_object_foreach(stack, part, value)
    {
        double own = json_number_value(value);
        if (spells_stack && own > 0)
            put(shown, part,
                json_sprintf("%.6f s  %3.0f%%", own / hertz, 100 * own / fmax(cycles, own)));
    }
}

static int run(char **operands)
{
    if (!manager_name)
        fail_usage("run needs --manager NAME; 'heapsim list' names the managers");
    if (is_native && ram_text)
        fail_usage("--native runs in this computer's memory, and cannot take --ram");
    if ((counts_operations || checks) + native_only > 1 ||
        counts_operations + native_only + (is_native || log_path || ram_text) > 1)
        fail_usage("--operations and --native-only go with no other mode, --gc-log or --ram");
    struct machine_spec machine = load_machine(machine_name ? machine_name : DEFAULT_MACHINE);
    struct heap_size heap = parse_heap_size(heap_text ? heap_text : "2x");
    struct run_options options = {.type = find_manager(manager_name),
                                  .oracle = find_oracle(oracle_name ? oracle_name : "reach"),
                                  .machine = &machine,
                                  .paging.ram = ram_text ? parse_ram_pages(ram_text) : 0,
                                  .paging.heap_only = pages_heap_only(paging_text),
                                  .checks = checks};
    options.is_untimed = counts_operations && !reads_clocks(options.type);
    if (is_real(options.type) && (is_native || native_only || counts_operations))
        fail_usage("%s is a real library, which has no --native, --native-only or --operations",
                   options.type->name);
    struct output log = {0};
    if (log_path) {
        refuse_same_file(log_path, operands[0]);
        refuse_same_file(log_path, machine_name ? machine_name : "");
        log = output_open(log_path);
        options.collection_log = log.stream;
    }

    is_exact |=
        is_native || native_only || (ram_text && options.paging.ram < FEWEST_SAMPLED_RAM_PAGES);
    struct tape *tape =
        tape_open(operands[0], (is_exact ? grain_for : quickest_grain)(&machine, options.type));
    require_applicable(tape, options.type, options.oracle);
    json_t *described = replay(tape, &options, heap);
    if (log_path)
        output_commit(&log);
    if (!native_only && !counts_operations)
        put_seconds(described, !as_json);
    if (!as_json) /* too long a list to read */
        json_object_del(described, "memory");
    print_object(described, as_json);
    tape_close(tape);
    return STATUS_DONE;
}

const struct command run_command = {
    .name = "run",
    .operands = "TRACE --manager NAME",
    .summary = "Replay a trace against one allocator or collector",
    .examples = "  heapsim run gawk.hst --manager lea --oracle program\n"
                "  heapsim run gawk.hst --manager genms --heap 3x --machine modern --json\n"
                "  heapsim run gawk.hst --manager semispace --heap 64M --ram 32M",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            TEXT_OPTION("manager", 0, &manager_name, "NAME", "The allocator or collector"),
            TEXT_OPTION("oracle", 0, &oracle_name, "NAME",
                        "Where an allocator frees: live, reach (default) or program"),
            TEXT_OPTION("heap", 0, &heap_text, "SIZE",
                        "A collector's heap: 64M, 2.5live, or times its minimum (default 2x)"),
            MACHINE_OPTION(&machine_name),
            TEXT_OPTION("ram", 0, &ram_text, "SIZE", "Physical memory (default: no paging)"),
            PAGING_OPTION(&paging_text),
            TEXT_OPTION("gc-log", 0, &log_path, "FILE", "Write a CSV row for each collection"),
            EXACT_OPTION(&is_exact),
            FLAG_OPTION("check", &checks, "Verify the manager against the oracle"),
            FLAG_OPTION("native", &is_native, "Also replay on real memory, and time that"),
            FLAG_OPTION("native-only", &native_only, "Only replay on real memory, once"),
            FLAG_OPTION("operations", &counts_operations, "Only count the manager's operations"),
            JSON_OPTION(&as_json),
            {0}},
    .run = run,
};
