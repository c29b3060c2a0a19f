#include "sim/results.h"

#include "sim/costs.h"
#include "sim/managers.h"
#include "support/fail.h"
#include "support/sizes.h"

static void put_figures(json_t *run, const struct machine_spec *machine,
                        const struct run_result *result)
{
    const struct ledger *ledger = &result->ledger;
    struct cost mutator = mutator_cost(machine, ledger);
    struct cost manager = manager_cost(machine, ledger);
    const struct {
        const char *key;
        uint64_t value;
    } figures[] = {
        {"footprint_bytes", result->footprint_bytes},
        {"cycles", mutator.cycles + manager.cycles},
        {"mutator_cycles", mutator.cycles},
        {"manager_cycles", manager.cycles},
        {"collection_cycles", result->collection_cycles},
        {"mutator_instructions", mutator.instructions},
        {"manager_instructions", manager.instructions},
        {"mutator_stall_cycles", mutator.stall_cycles},
        {"manager_stall_cycles", manager.stall_cycles},
        {"collections", result->collections},
        {"full_collections", result->full_collections},
        {"max_pause_cycles", result->max_pause_cycles},
        {"page_faults", ledger->mutator.faults + ledger->manager.faults},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(figures); index++)
        put(run, figures[index].key, result->fits ? json_count(figures[index].value) : json_null());

    json_t *misses = put(run, "misses", json_object());
    for (int level = 0; level <= CACHE_LEVELS; level++) {
        uint64_t count = level < CACHE_LEVELS
                             ? ledger->mutator.caches[level] + ledger->manager.caches[level]
                             : ledger->mutator.tlb + ledger->manager.tlb;
        put(misses, level < CACHE_LEVELS ? level_names[level] : "tlb",
            result->fits ? json_count(count) : json_null());
    }
}

json_t *describe_run(const struct run_options *options, struct heap_size heap, uint64_t minimum,
                     const struct run_result *result)
{
    bool collects = options->type->kind == COLLECTOR;
    g_autofree char *label = collects ? heap_size_label(heap) : NULL;
    json_t *run = json_object();
    put(run, "manager", json_string(options->type->name));
    put(run, "oracle", collects ? json_null() : json_string(oracle_names[options->oracle]));
    put(run, "kind", json_string(kind_name(options->type->kind)));
    put(run, "status", json_string(result->fits ? "ok" : "heap-too-small"));
    put(run, "machine", json_text(options->machine->name));
    put(run, "heap", collects ? json_string(label) : json_null());
    put_count(run, "heap_bytes", options->heap_bytes);
    put(run, "minimum_heap_bytes", minimum ? json_count(minimum) : json_null());
    put_figures(run, options->machine, result);
    return run;
}

json_t *describe_operations(const struct run_options *options, const struct run_result *result)
{
    json_t *operations = json_object();
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
        put_count(operations, operation_names[operation], result->all_operations[operation]);
    return json_pack("{soso}", "heap_bytes", json_count(options->heap_bytes), "operations",
                     operations);
}

void fail_to_fit(const struct tape *tape, const struct run_options *options,
                 const struct run_result *result)
{
    if (options->type->kind == ALLOCATOR)
        fail("%s: %s ran out of simulated addresses at allocation %u", tape->name,
             options->type->name, result->clock + 1);
    fail_with(STATUS_HEAP_TOO_SMALL,
              "%s: a heap of %lu bytes is too small for %s at allocation %u (peak reachable: %s); "
              "--heap 1x is the least that fits",
              tape->name, options->heap_bytes, options->type->name, result->clock + 1,
              format_size(tape_peak(tape, ORACLE_REACH)).text);
}
