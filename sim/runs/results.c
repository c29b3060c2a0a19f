#include "sim/runs/results.h"

#include "sim/replay/costs.h"
#include "sim/runs/managers.h"
#include "sim/runs/minimum_heap.h"
#include "support/fail.h"
#include "support/sizes.h"

/* The level after the caches is the TLB. */
static uint64_t misses_at(const struct miss_counts *counts, int level)
{
    return level == CACHE_LEVELS ? counts->tlb + counts->huge_tlb
                                 : counts->caches[level] + (level ? 0 : counts->outside_lines);
}

#define PART_KEY(name, key) #key,
#define COUNT_KEY(name, count, key) #count,

static void put_time(json_t *run, const struct run_result *result, const struct cost *mutator,
                     const struct cost *manager)
{
    static const char *const part_keys[] = {TIME_PARTS(PART_KEY)};
    static const char *const count_keys[] = {KERNEL_TASKS(COUNT_KEY)};
    const struct ledger *ledger = &result->ledger;
    json_t *stack = put(run, "time", json_object());
    for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
        put(stack, part_keys[part],
            result->fits ? json_count(llround(mutator->parts[part] + manager->parts[part]))
                         : json_null());
    json_t *kernel = put(run, "kernel", json_object());
    for (enum kernel_task task = 0; task < KERNEL_TASK_COUNT; task++)
        put(kernel, count_keys[task],
            result->fits ? json_count(ledger->mutator.kernel[task] + ledger->manager.kernel[task])
                         : json_null());
}

static void put_figures(json_t *run, const struct run_options *options,
                        const struct run_result *result)
{
    const struct ledger *ledger = &result->ledger;
    struct cost mutator = mutator_cost(options->machine, ledger);
    struct cost manager = manager_cost(options->machine, options->type, ledger);
    const struct {
        const char *key;
        uint64_t value;
    } figures[] = {
        {"footprint_bytes", result->footprint_bytes},
        {"cycles", mutator.cycles + manager.cycles},
        {"mutator_cycles", mutator.cycles},
        {"manager_cycles", manager.cycles},
        {"collection_cycles", result->pauses.total},
        {"mutator_instructions", mutator.instructions},
        {"manager_instructions", manager.instructions},
        {"mutator_stall_cycles", mutator.stall_cycles},
        {"manager_stall_cycles", manager.stall_cycles},
        {"collections", result->collections},
        {"full_collections", result->full_collections},
        {"max_pause_cycles", result->pauses.longest},
        {"page_faults", ledger->mutator.faults + ledger->manager.faults},
        {"pauses", result->pauses.count},
        {"median_pause_cycles", result->pauses.median},
        {"p90_pause_cycles", result->pauses.p90},
        {"p99_pause_cycles", result->pauses.p99},
        {"missed_deadlines", result->missed_deadlines},
        {"traced_bytes", result->traced_bytes},
        {"copied_bytes", ledger->operations[OPERATION_COPY_WORD] * WORD_BYTES},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(figures); index++)
        put(run, figures[index].key, result->fits ? json_count(figures[index].value) : json_null());

    json_t *misses = put(run, "misses", json_object());
    for (int level = 0; level <= CACHE_LEVELS; level++) {
        uint64_t count = misses_at(&ledger->mutator, level) + misses_at(&ledger->manager, level);
        put(misses, level < CACHE_LEVELS ? level_names[level] : "tlb",
            result->fits ? json_count(count) : json_null());
    }
    json_t *parts = put(run, "footprint", json_object());
    for (enum footprint_part part = 0; part < FOOTPRINT_PARTS; part++)
        put(parts, part_names[part],
            result->fits ? json_count(result->footprint_parts[part]) : json_null());

    bool is_whole = result->fits && result->has_resident_bytes;
    put(run, "resident_bytes", is_whole ? json_count(result->resident_bytes) : json_null());
    put(run, "unmanaged_bytes", is_whole ? json_count(result->unmanaged_bytes) : json_null());
    put_time(run, result, &mutator, &manager);
    put(run, "background_cycles",
        result->fits ? json_count(result->background_cycles) : json_null());
}

static void put_pauses(json_t *run, const struct pause_summary *pauses)
{
    json_t *lengths = put(run, "pause_lengths", json_array());
    for (unsigned bucket = 0; bucket < PAUSE_BUCKETS; bucket++)
        if (pauses->by_length[bucket])
            json_array_append_new(lengths, json_pack("{soso}", "up_to_cycles",
                                                     json_count(UINT64_C(1) << bucket), "pauses",
                                                     json_count(pauses->by_length[bucket])));
    json_t *curve = put(run, "utilisation", json_array());
    for (unsigned index = 0; index < pauses->window_count; index++)
        json_array_append_new(
            curve, json_pack("{sosf}", "window_cycles", json_count(pauses->windows[index]),
                             "utilisation", floor(pauses->utilisation[index] * 1e4 + 1e-6) / 1e4));
}

static json_t *describe_memory(const struct run_result *result)
{
    struct memory_point points[TIMELINE_SPANS * POINTS_OF_A_SPAN];
    unsigned count = result->fits ? timeline_points(&result->timeline, points) : 0;
    json_t *list = json_array();
    for (const struct memory_point *point = points; point < points + count; point++) {
        json_t *row = json_pack("{so}", "cycles", json_count(point->cycles));
        put_count(row, "footprint_bytes", point->heap_pages * PAGE_BYTES);
        put(row, "resident_bytes",
            result->has_resident_bytes ? json_count(point->resident_pages * PAGE_BYTES)
                                       : json_null());
        json_array_append_new(list, row);
    }
    return list;
}

json_t *describe_run(const struct run_options *options, struct heap_size heap, uint64_t minimum,
                     const struct run_result *result)
{
    bool collects = options->type->class->kind == COLLECTOR;
    g_autofree char *label = collects ? heap_size_label(heap) : NULL;
    json_t *run = json_object();
    put(run, "manager", json_string(options->type->name));
    put(run, "oracle", collects ? json_null() : json_string(oracle_names[options->oracle]));
    put(run, "kind", json_string(kind_name(options->type->class->kind)));
    put(run, "status", json_string(result->fits ? "ok" : "heap-too-small"));
    put(run, "machine", json_text(options->machine->name));
    put_count(run, "clock_hz", llround(options->machine->clock_ghz * 1e9));
    put(run, "heap", collects ? json_string(label) : json_null());
    put_count(run, "heap_bytes", options->heap_bytes);
    put(run, "minimum_heap_bytes", minimum ? json_count(minimum) : json_null());
    put_figures(run, options, result);
    put(run, "accesses", json_string(result->is_sampled ? "sampled" : "exact"));
    put_pauses(run, &result->pauses);
    put(run, "memory", describe_memory(result));
    return run;
}

/* With null `counts`, each is 0. */
static void put_operations(json_t *operations, const struct manager_class *class,
                           const uint64_t *counts)
{
    for (unsigned operation = 0; operation < OPERATION_COUNT; operation++)
        if (operation_name(class, operation))
            put_count(operations, operation_name(class, operation), counts ? counts[operation] : 0);
}

/* Other managers' operations are there too, so that every run has the same fields. */
json_t *describe_operations(const struct run_options *options, const struct run_result *result)
{
    json_t *operations = json_object();
    for (const struct manager_class *const *class = manager_classes(); *class; class++)
        put_operations(operations, *class, NULL);
    put_operations(operations, options->type->class, result->all_operations);
    return json_pack("{soso}", "heap_bytes", json_count(options->heap_bytes), "operations",
                     operations);
}

void fail_to_fit(const struct tape *tape, const struct run_options *options,
                 const struct run_result *result)
{
    if (options->type->class->kind == ALLOCATOR)
        fail("%s: %s ran out of simulated addresses at allocation %u", tape->name,
             options->type->name, result->clock + 1);
    fail_with(STATUS_HEAP_TOO_SMALL,
              "%s: a heap of %lu bytes is too small for %s at allocation %u (peak reachable: %s); "
              "--heap 1x searches for a small one that fits",
              tape->name, options->heap_bytes, options->type->name, result->clock + 1,
              format_size(tape_peak(tape, ORACLE_REACH)).text);
}

uint64_t choose_heap(const struct tape *tape, struct run_options *options, struct heap_size heap)
{
    if (options->type->class->kind == ALLOCATOR)
        return 0;
    uint64_t minimum =
        heap.unit == HEAP_MINIMA ? minimum_heap(tape, options->type, options->machine) : 0;
    options->heap_bytes = heap_size_bytes(heap, tape, minimum);
    return minimum;
}
