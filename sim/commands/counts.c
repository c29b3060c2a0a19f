#include "collectors/count_statistics.h"
#include "sim/commands/command.h"
#include "sim/runs/applicability.h"
#include "sim/runs/managers.h"
#include "sim/runs/minimum_heap.h"
#include "sim/runs/results.h"
#include "support/fail.h"
#include "support/json.h"

static char *heap_text;
static gboolean as_json;

static void put_share(json_t *object, const char *key, uint64_t part, uint64_t whole)
{
    put(object, key, json_real(whole ? (double)part / (double)whole : 0));
}

static uint64_t put_sources(json_t *object, const char *key, const uint64_t *operations,
                            const char *const *names)
{
    json_t *sources = put(object, key, json_object());
    uint64_t total = 0;
    for (int index = 0; names[index]; index++)
        total += operations[index];
    put_count(sources, "total", total);
    for (int index = 0; names[index]; index++)
        put_share(sources, names[index], operations[index], total);
    return total;
}

static void put_highest_counts(json_t *object, const struct count_statistics *tallied)
{
    json_t *highest = put(object, "highest_count", json_object());
    for (unsigned from = 0, to; from < TALLIED_COUNTS; from = to) {
        to = from < 8 ? from + 1 : 2 * from;
        bool is_last = to >= TALLIED_COUNTS;
        g_autofree char *range = is_last || to == from + 1
                                     ? g_strdup_printf("%u%s", from, is_last ? "+" : "")
                                     : g_strdup_printf("%u-%u", from, to - 1);
        uint64_t reached = from ? tallied->reached[from] : tallied->born;
        put_share(highest, range, reached - MIN(reached, is_last ? 0 : tallied->reached[to]),
                  tallied->born);
    }
}

static json_t *describe_counts(const struct count_statistics *tallied, uint64_t collections)
{
    json_t *counts = json_object();
    put_count(counts, "collections", collections);
    put_count(counts, "objects", tallied->born);
    put_share(counts, "object_survival", tallied->survived, tallied->born);
    put_share(counts, "byte_survival", tallied->survived_bytes, tallied->born_bytes);
    put_share(counts, "cyclic_garbage", tallied->died_by_tracing,
              tallied->died_by_tracing + tallied->died_by_counting);
    uint64_t operations =
        put_sources(counts, "increments", tallied->operations,
                    (const char *[]){"roots", "new_objects", "old_objects", NULL});
    operations += put_sources(
        counts, "decrements", tallied->operations + ROOT_DECREMENTS,
        (const char *[]){"roots", "births", "overwrites", "new_deaths", "old_deaths", NULL});
    put_highest_counts(counts, tallied);
    json_t *objects = put(counts, "overflowed_objects_by_bits", json_object());
    json_t *drawn = put(counts, "their_operations_by_bits", json_object());
    for (int bits = 1; bits <= TALLIED_BITS; bits++) {
        char key[] = {(char)('0' + bits), 0};
        put_share(objects, key, tallied->reached[1 << bits], tallied->born);
        put_share(drawn, key, tallied->overflow_operations[bits], operations);
    }
    return counts;
}

static int counts(char **operands)
{
    struct heap_size heap = parse_heap_size(heap_text ? heap_text : "2x");
    struct tape *tape = tape_open(operands[0], ANY_GRAIN);
    struct count_statistics tallied = {0};
    struct run_options options = {.type = find_manager("rc-standard"), .statistics = &tallied};
    require_applicable(tape, options.type, ORACLE_REACH);
    raise_unlucky_heap(tape, &options, choose_heap(tape, &options, heap));
    struct run_result result;
    replay_runs(tape, &options, &result, 1);
    if (!result.fits)
        fail_to_fit(tape, &options, &result);
    if (!result.collections)
        fail("%s: no collection happens in a heap of %lu bytes, so nothing is counted; choose a "
             "smaller --heap",
             tape->name, options.heap_bytes);
    print_object(describe_counts(&tallied, result.collections), as_json);
    tape_close(tape);
    return STATUS_DONE;
}

const struct command counts_command = {
    .name = "counts",
    .operands = "TRACE",
    .summary = "Analyse reference counts: their sizes, sources, survival and cycles",
    .examples = "  heapsim counts fop.hst --json",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            TEXT_OPTION("heap", 0, &heap_text, "SIZE",
                        "The heap of rc-standard, which does the counting (default 2x)"),
            JSON_OPTION(&as_json),
            {0}},
    .run = counts,
};
