/* A run's set-up, and its accounts at collections, at `begin` and at the end. */
#include "sim/replay/run.h"

#include "collectors/count_statistics.h"
#include "sim/replay/capacity.h"
#include "sim/tape/claims.h"
#include "traces/notes.h"
#include "traces/source.h"

#include <assert.h>

uint64_t ram_pages_at(uint64_t smallest_pages, unsigned step)
{
    static const uint64_t thousandths[] = {1000, 1189, 1414, 1682};
    return (smallest_pages << step / 4) * thousandths[step % 4] / 1000;
}

const struct ledger *run_ledger(struct run *run)
{
    machine_settle(&run->arena.machine);
    for (unsigned operation = 0; operation < OPERATION_COUNT; operation++)
        run->result.ledger.operations[operation] =
            run->arena.operations[operation] - run->unmeasured_operations[operation];
    return &run->result.ledger;
}

static size_t find_roots(struct mutator *mutator, const uint32_t **slots)
{
    struct run *run = (struct run *)mutator;
    *slots = run->root_slots;
    return tape_held_slots(run->reader, clock_of(&run->mutator), run->root_slots);
}

static uint32_t next_held(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    return next_hold_started(&run->holds, run->reader, clock_of(&run->mutator));
}

static uint32_t next_let_go(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    return next_hold_ended(&run->holds, clock_of(&run->mutator));
}

static void resume_mutator(struct mutator *mutator, const struct collection *collection)
{
    struct run *run = (struct run *)mutator;
    end_pause(run, collection);
    if (!collection)
        return;
    if (run->checker)
        check_collection(run->checker, collection->is_complete && !collection->keeps_soft_referents,
                         collection->live_objects);
    if (run->checker && run->manager->count_of) {
        const uint32_t *roots;
        size_t count = find_roots(mutator, &roots);
        check_counts(run->checker, roots, count, collection->live_objects);
    }
    if (run->mutator.phase == MEASURING) {
        run->result.collections++;
        run->result.full_collections += collection->is_complete;
    }
}

static void name_sites(struct run *run)
{
    run->site_names = tape_site_names(run->tape);
    run->mutator.site_names = (const char *const *)run->site_names;
    run->mutator.site_count = g_strv_length(run->site_names);
}

struct run *run_start(const struct tape_reader *reader, const struct run_options *options)
{
    const struct tape *tape = reader->cursor.tape;
    const struct trace_totals *totals = &tape->summary->totals;
    size_t slots = tape->summary->slots;
    struct run *run = g_new0(struct run, 1);
    run->options = *options;
    run->tape = tape;
    run->reader = reader;
    run->result.fits = true;
    run->keeps_time =
        SIMULATED ? options->machine && !options->is_untimed : reads_clocks(options->type);
    run->writes_at_birth = tape->summary->writes_at_birth;
    run->root_slots = memory_reserve((slots + 1) * sizeof(uint32_t));
    run->mutator =
        (struct mutator){.shapes = tape->shapes,
                         .runs = tape->runs,
                         .objects_have_header =
                             MIN(totals->header_bytes, totals->lowest_pointer_offset) >= WORD_BYTES,
                         .phase = count_beginnings(totals) ? WARMING_UP : MEASURING,
                         .windows = memory_reserve(slots * sizeof(uint64_t)),
                         .owners = memory_reserve(slots * sizeof(struct owner)),
                         .find_roots = find_roots,
                         .next_held = next_held,
                         .next_let_go = next_let_go,
                         .read_clocks = read_clocks,
                         .take_sample = take_manager_sample,
                         .charge_vm_work = charge_vm_work,
                         .start_shared_work = start_shared_work,
                         .end_shared_work = end_shared_work,
                         .stop_accounts = run_stop_accounts,
                         .resume_accounts = run_resume_accounts,
                         .pause = start_pause,
                         .resume = resume_mutator};
    memory_prefer_huge_pages(run->mutator.windows, slots * sizeof(uint64_t));
    if (options->type->class->asks_sites)
        name_sites(run);

    run->arena.pointer_bytes = totals->pointer_bytes;
    run->arena.spec = options->machine;
    run->arena.paging = options->paging;
    run->arena.outside_bytes = totals->outside_bytes;
    run->arena.poisons = options->checks;
    run->arena.payer = &run->result.ledger.manager;
    run->arena.program_payer = &run->result.ledger.mutator;
    run->vm_work[false] = noted_sample(tape->notes, "vm_young_pause");
    run->vm_work[true] = noted_sample(tape->notes, "vm_full_pause");
    run->delay_bytes = chosen_delay(options->type);
    arena_plan(&run->arena, choose_capacity(tape, options));
    run->result.ledger.manager_account.pace = calibrated_pace(options->type, BETWEEN_PAUSES);
    run->manager =
        options->type->class->create(&(struct manager_setup){.arena = &run->arena,
                                                             .mutator = &run->mutator,
                                                             .type = options->type,
                                                             .statistics = options->statistics,
                                                             .prepared = options->prepared,
                                                             .heap_bytes = options->heap_bytes});
    assert(options->type->class->kind == ALLOCATOR || !run->manager->notice);
    assert(!run->manager->layout == !options->type->class->has_layout);
    run->mutator.windows[0] = run->manager->payload_offset; /* so that slot 0 refers to null */
    run->footprint = watch_footprint(run->manager, tape);
    if (options->checks)
        run->checker = checker_start(run->manager, options->type, slots);
    start_collection_log(options->collection_log);
    run_note_memory(run);
    return run;
}

void run_begin(struct run *run)
{
    assert(run->mutator.phase == WARMING_UP);
    run->mutator.phase = BEGINNING;
    machine_settle(&run->arena.machine);
    struct ledger *ledger = &run->result.ledger;
    *ledger = (struct ledger){.mutator_account.pace = ledger->mutator_account.pace,
                              .manager_account.pace = ledger->manager_account.pace};
    memcpy(run->unmeasured_operations, run->arena.operations, sizeof run->unmeasured_operations);
    machine_forget_faults(&run->arena.machine);
    if (run_oracle(&run->options) == ORACLE_PROGRAM) {
        run_stop_accounts(&run->mutator);
        run_make_starting_heap(run);
    }
}

/* A counting collector comes here for each forgotten pointer, so these copy little. */
void run_stop_accounts(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    machine_settle(&run->arena.machine);
    run->stopped_misses = run->result.ledger.manager;
    run->arena.machine.is_measuring = false;
#pragma GCC unroll 128
    for (unsigned operation = 0; operation < OPERATION_COUNT; operation++)
        run->unmeasured_operations[operation] -= run->arena.operations[operation];
}

void run_resume_accounts(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    machine_settle(&run->arena.machine);
    run->result.ledger.manager = run->stopped_misses;
    run->arena.machine.is_measuring = true;
#pragma GCC unroll 128
    for (unsigned operation = 0; operation < OPERATION_COUNT; operation++)
        run->unmeasured_operations[operation] += run->arena.operations[operation];
}

void run_note_memory(struct run *run)
{
    if (SIMULATED && run->keeps_time && run->mutator.phase == MEASURING)
        timeline_add(&run->result.timeline, &run->arena.machine, cycles_so_far(run));
    else
        run->result.timeline.quiet_pages = UINT64_MAX;
}

/* The measured part stands for a steady state, in which a collector, or a Java program that has run
 * before, has already been through its heap. A replay's warm-up uses far fewer pages. */
static bool starts_warm(const struct run *run)
{
    const struct manager_type *type = run->options.type;
    g_autofree char *window = find_note(run->tape->notes, "window");
    if (source_of(run->tape->notes) == SOURCE_JAVA)
        return window || noted_number(run->tape->notes, "warmup", UINT32_MAX);
    return run->tape->summary->totals.events[EVENT_BEGIN] && type->class->kind == COLLECTOR &&
           !is_real(type);
}

void run_make_starting_heap(struct run *run)
{
    if (run->manager->begin)
        run->manager->begin(run->manager);
    machine_forget_peaks(&run->arena.machine);
    run->arena.machine.is_warm = starts_warm(run);
    run->footprint = watch_footprint(run->manager, run->tape);
    run->mutator.traced_bytes = 0;
    run_resume_accounts(&run->mutator);
    if (run->options.statistics)
        *run->options.statistics = (struct count_statistics){0};
    run->result.seconds = -native_seconds(); /* the block's end adds the time then */
    run->mutator.phase = MEASURING;
    run_note_memory(run);
}

struct run_result run_finish(struct run *run)
{
    const struct machine *machine = &run->arena.machine;
    if (!run->tape->summary->totals.events[EVENT_BEGIN]) /* else its exit is not measured */
        run->result.ledger.manager.kernel[KERNEL_RELEASE] += machine_frames(machine);
    run_ledger(run);
    run_note_memory(run);
    struct run_result result = run->result;
    result.clock = clock_of(&run->mutator);
    memcpy(result.all_operations, run->arena.operations, sizeof result.all_operations);
    result.footprint_bytes = machine->peak_pages * PAGE_BYTES;
    result.has_resident_bytes = !why_withheld(run->tape, FIGURE_RESIDENT);
    result.resident_bytes = machine->peak_resident * PAGE_BYTES;
    result.unmanaged_bytes = machine->outside_at_peak * PAGE_BYTES;
    assert(result.resident_bytes >= result.footprint_bytes);
    result.background_cycles = llround(run->timing.background_cycles);
    result.traced_bytes = run->mutator.traced_bytes;
    result.grown_bytes = run->mutator.grown_bytes;
    result.missed_deadlines = run->mutator.missed_deadlines;
    if (SIMULATED && run->keeps_time && result.fits) {
        divide_footprint(&run->footprint, run->tape, result.footprint_parts);
        summarise_pauses(&run->timing.pauses, cycles_so_far(run),
                         run->options.machine->clock_ghz * 1e6, &result.pauses);
    }
    for (unsigned step = 0; run->options.paging.smallest_ram && step < RAM_STEPS; step++)
        result.faults_by_ram[step] =
            machine_faults_at(machine, ram_pages_at(run->options.paging.smallest_ram, step));

    if (run->checker)
        checker_finish(run->checker, result.fits);
    size_t slots = run->tape->summary->slots;
    run->manager->destroy(run->manager);
    arena_close(&run->arena);
    memory_release(run->mutator.windows, slots * sizeof(uint64_t));
    memory_release(run->root_slots, (slots + 1) * sizeof(uint32_t));
    memory_release(run->mutator.owners, slots * sizeof(struct owner));
    array_free(run->holds.open);
    array_free(run->delayed.frees);
    array_free(run->timing.pauses);
    g_strfreev(run->site_names);
    g_free(run);
    return result;
}
