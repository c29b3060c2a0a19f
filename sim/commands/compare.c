/* What a change to a program did: one manager on the traces from before and after. */
#include "sim/commands/command.h"
#include "sim/machine/settings.h"
#include "sim/runs/applicability.h"
#include "sim/runs/managers.h"
#include "sim/runs/minimum_heap.h"
#include "sim/runs/perform.h"
#include "sim/runs/results.h"
#include "sim/survey/lives.h"
#include "sim/survey/site_changes.h"
#include "sim/survey/sites.h"
#include "sim/tape/claims.h"
#include "support/fail.h"
#include "support/printable.h"
#include "support/sizes.h"
#include "traces/source.h"

#include <math.h>

enum side { BEFORE, AFTER, SIDES };
enum { SHOWN_SITES = 10 };

static const char *const side_names[SIDES] = {"before", "after"};

static char *manager_name, *heap_text, *machine_name, *time_limit, *memory_limit;
static gboolean as_json;

static const struct figure_label {
    const char *key, *label;
} labels[] = {{"seconds", "Time"},
              {"manager_seconds", "Time in the manager"},
              {"resident_bytes", "Peak resident memory"},
              {"minimum_heap_bytes", "Least heap"},
              {"footprint_bytes", "Peak of the heap"},
              {"allocated_bytes", "Allocated"},
              {"objects", "Objects"},
              {"leaked_bytes", "Leaked"}};

/* A share of the figure before; infinite if none was given. */
static double parse_limit(const char *text, const char *option)
{
    double percent = INFINITY;
    const char *rest = text ? scan_decimal(text, &percent) : "%";
    if (!rest || !g_str_equal(rest, "%"))
        fail_usage("%s takes a percentage, such as 5%%, not '%s'", option, text);
    return percent / 100;
}

/* The one that the program runs with, as far as the trace tells. */
static const struct manager_type *usual_manager(const struct tape *tape)
{
    g_autofree char *allocator = find_note(tape->notes, "allocator");
    const char *libraries[] = {"jemalloc", "mimalloc", "tcmalloc", NULL};
    if (!tape_has_frees(tape))
        return find_manager("serial");
    return find_manager(allocator && g_strv_contains(libraries, allocator) ? allocator : "glibc");
}

static json_t *measure(const struct tape *tape, const struct run_options *options, uint64_t minimum)
{
    struct run_result result;
    perform_runs(tape, options, &result, 1);
    if (!result.fits)
        fail_to_fit(tape, options, &result);
    json_auto_t *run = describe_run(options, (struct heap_size){0}, minimum, &result);
    double rate = (double)get_count(run, "clock_hz");
    bool has_time =
        !notes_lack(tape->notes, "accesses") && !notes_lack(tape->notes, "instructions");
    const struct tape_summary *summary = tape->summary;
    put(run, "seconds",
        has_time ? json_real((double)get_count(run, "cycles") / rate) : json_null());
    put(run, "manager_seconds", json_real((double)get_count(run, "manager_cycles") / rate));
    put_count(run, "allocated_bytes", summary->placements.measured_bytes);
    put_count(run, "objects", summary->totals.objects - summary->totals.objects_before_begin);
    if (tape_has_frees(tape) && !why_withheld(tape, FIGURE_LEAKED))
        put_count(run, "leaked_bytes", summary->placements.by_oracle[ORACLE_PROGRAM].leaked_bytes);
    return json_incref(run);
}

/* A figure is there only if both traces give it. */
static json_t *describe_figures(json_t *runs[SIDES])
{
    json_t *figures = json_object();
    for (size_t index = 0; index < G_N_ELEMENTS(labels); index++) {
        json_t *before = json_object_get(runs[BEFORE], labels[index].key);
        json_t *after = json_object_get(runs[AFTER], labels[index].key);
        if (!json_is_number(before) || !json_is_number(after))
            continue;
        double change = json_number_value(after) / json_number_value(before) - 1;
        put(figures, labels[index].key,
            json_pack("{sOsOso}", "before", before, "after", after, "change",
                      isfinite(change) ? json_real(change) : json_null()));
    }
    return figures;
}

/* A collector gets one heap for both, as a deployment would give it: the larger of the two. */
static json_t *compare_runs(struct tape *tapes[SIDES], struct run_options *options)
{
    struct heap_size heap = parse_heap_size(heap_text ? heap_text : "2x");
    uint64_t minima[SIDES] = {0};
    for (enum side side = 0; side < SIDES && options->type->class->kind == COLLECTOR; side++) {
        minima[side] = minimum_heap(tapes[side], options->type, options->machine);
        uint64_t bytes = heap_size_bytes(heap, tapes[side], minima[side]);
        options->heap_bytes = MAX(options->heap_bytes, bytes);
    }
    json_auto_t *before = measure(tapes[BEFORE], options, minima[BEFORE]);
    json_auto_t *after = measure(tapes[AFTER], options, minima[AFTER]);
    return describe_figures((json_t *[]){before, after});
}

static json_t *describe_cautions(struct tape *tapes[SIDES])
{
    json_t *cautions = json_array();
    for (enum side side = 0; side < SIDES; side++) {
        g_auto(GStrv) sentences = list_cautions(tapes[side]);
        for (char **sentence = sentences; *sentence; sentence++) {
            g_autofree char *text = g_strconcat(side_names[side], ": ", *sentence, NULL);
            json_array_append_new(cautions, json_text(text));
        }
    }
    return cautions;
}

/* Judges by the first of the keys that has a figure. They end with null. */
static void check_limit(json_t *all, const char *const *keys, double limit)
{
    json_t *figures = json_object_get(all, "figures");
    while (keys[1] && !json_object_get(figures, *keys))
        keys++;
    if (json_number_value(json_object_get(json_object_get(figures, *keys), "change")) > limit)
        json_array_append_new(json_object_get(all, "exceeded"), json_string(*keys));
}

static void print_amount(const char *key, double amount)
{
    if (g_str_has_suffix(key, "seconds"))
        printf("%11.4g s", amount);
    else if (g_str_has_suffix(key, "bytes"))
        printf("%13s", format_size(llround(amount)).text);
    else
        printf("%13.0f", amount);
}

static void print_figures(const json_t *all)
{
    printf("%22s%13s%13s%10s\n", "", "Before", "After", "Change");
    for (size_t index = 0; index < G_N_ELEMENTS(labels); index++) {
        const char *key = labels[index].key;
        const json_t *figure = json_object_get(json_object_get(all, "figures"), key);
        if (!figure)
            continue;
        printf("%-22s", labels[index].label);
        for (enum side side = 0; side < SIDES; side++)
            print_amount(key, json_number_value(json_object_get(figure, side_names[side])));
        const json_t *change = json_object_get(figure, "change");
        if (json_is_real(change))
            printf("%+9.1f%%", 100 * json_real_value(change));
        double error = json_number_value(json_object_get(all, "time_error"));
        if (g_str_equal(key, "seconds") && !error)
            printf("  with an error that has not been measured");
        if (g_str_equal(key, "seconds") && fabs(json_real_value(change)) < error)
            printf("  a tie: the model's error is %.2g%%", 100 * error);
        putchar('\n');
    }
}

static void print_sites(const json_t *changes)
{
    size_t count = json_array_size(changes);
    if (!count) {
        puts("\nNo site changed.");
        return;
    }
    static const char *const keys[] = {"most_bytes", "mean_idle_bytes", "allocated_bytes"};
    printf("\n%22s%22s%22s\n", "Most held at once", "Mean idle", "Allocated");
    for (size_t column = 0; column < G_N_ELEMENTS(keys); column++)
        printf("%11s%11s", "Before", "After");
    puts("  Site");
    for (size_t index = 0; index < MIN(count, SHOWN_SITES); index++) {
        const json_t *change = json_array_get(changes, index);
        for (size_t column = 0; column < G_N_ELEMENTS(keys) * SIDES; column++) {
            const json_t *side = json_object_get(change, side_names[column % SIDES]);
            const json_t *bytes = json_object_get(side, keys[column / SIDES]);
            printf("%11s",
                   json_is_integer(bytes) ? format_size(json_integer_value(bytes)).text : "-");
        }
        g_autofree char *name = make_printable(json_string_value(json_object_get(change, "site")));
        printf("  %s\n", name);
    }
    if (count > SHOWN_SITES)
        printf("and %zu more, which --json lists\n", count - SHOWN_SITES);
}

static void print_comparison(const json_t *all, const struct run_options *options)
{
    printf("Simulated with %s", options->type->name);
    if (options->heap_bytes)
        printf(" in a heap of %s", format_size(options->heap_bytes).text);
    printf(" on the %s machine.\n\n", options->machine->name);
    print_figures(all);
    print_sites(json_object_get(all, "sites"));
    const json_t *cautions = json_object_get(all, "cautions");
    for (size_t index = 0; index < json_array_size(cautions); index++)
        printf("Caution, %s\n", json_string_value(json_array_get(cautions, index)));
}

static json_t *describe_comparison(struct tape *tapes[SIDES], struct run_options *options)
{
    json_auto_t *machine = describe_machine(options->machine);
    for (enum side side = 0; side < SIDES; side++) /* the error was measured on sampled traces */
        if (!tapes[side]->summary->totals.events[EVENT_SAMPLE])
            json_object_del(machine, "time_error");
    json_t *figures = compare_runs(tapes, options);
    json_auto_t *before = describe_sites(tapes[BEFORE], SIZE_MAX);
    json_auto_t *after = describe_sites(tapes[AFTER], SIZE_MAX);
    return json_pack("{sososO?sosos[]soso}", "manager", json_text(options->type->name), "machine",
                     json_text(options->machine->name), "time_error",
                     json_object_get(machine, "time_error"), "heap_bytes",
                     json_count(options->heap_bytes), "figures", figures, "exceeded", "sites",
                     describe_site_changes(before, after), "cautions", describe_cautions(tapes));
}

static int compare(char **operands)
{
    double most_time = parse_limit(time_limit, "--max-time");
    double most_memory = parse_limit(memory_limit, "--max-memory");
    struct machine_spec machine = load_machine(machine_name ? machine_name : "modern");
    struct run_options options = {.type = find_manager(manager_name ? manager_name : "glibc"),
                                  .machine = &machine};
    struct tape *tapes[SIDES];
    for (enum side side = 0; side < SIDES; side++)
        tapes[side] = tape_open(operands[side], grain_for(&machine, options.type));
    if (tape_has_frees(tapes[BEFORE]) != tape_has_frees(tapes[AFTER]))
        fail("%s and %s are not of one program: only one frees for itself", operands[BEFORE],
             operands[AFTER]);
    options.type = manager_name ? options.type : usual_manager(tapes[BEFORE]);
    options.oracle = actual_oracle(tapes[BEFORE]);
    for (enum side side = 0; side < SIDES; side++) {
        require_applicable(tapes[side], options.type, run_oracle(&options));
        warn_of_skewed_runs(tapes[side]);
    }

    json_auto_t *all = describe_comparison(tapes, &options);
    check_limit(all, (const char *[]){"seconds", "manager_seconds", NULL}, most_time);
    check_limit(all,
                (const char *[]){"minimum_heap_bytes", "resident_bytes", "footprint_bytes", NULL},
                most_memory);
    if (as_json)
        write_json(stdout, all);
    else
        print_comparison(all, &options);
    for (enum side side = 0; side < SIDES; side++)
        tape_close(tapes[side]);

    const json_t *exceeded = json_object_get(all, "exceeded");
    fflush(stdout);
    for (size_t index = 0; index < json_array_size(exceeded); index++) {
        const char *key = json_string_value(json_array_get(exceeded, index));
        fprintf(stderr, "heapsim: %s grew by more than %s\n", key,
                g_str_has_suffix(key, "seconds") ? time_limit : memory_limit);
    }
    return json_array_size(exceeded) ? STATUS_OVER_LIMIT : STATUS_DONE;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "BEFORE AFTER",
    .summary = "Show what a change to a program did to its time, memory and sites",
    .examples = "  heapsim compare old.hst new.hst\n"
                "  heapsim compare main.hst branch.hst --max-time 5% --max-memory 2%",
    .fewest_operands = 2,
    .most_operands = 2,
    .options =
        (const struct command_option[]){
            TEXT_OPTION("manager", 0, &manager_name, "NAME",
                        "Default: the program's own malloc, or for Java serial"),
            TEXT_OPTION("heap", 0, &heap_text, "SIZE",
                        "A collector's heap, the same for both (default 2x)"),
            TEXT_OPTION("machine", 0, &machine_name, "NAME|FILE",
                        "modern (default), host, g5, or a machine file"),
            TEXT_OPTION("max-time", 0, &time_limit, "PERCENT",
                        "Exit with status 4 if time grows by more, such as 5%"),
            TEXT_OPTION("max-memory", 0, &memory_limit, "PERCENT", "Likewise for peak memory"),
            JSON_OPTION(&as_json),
            {0}},
    .run = compare,
};
