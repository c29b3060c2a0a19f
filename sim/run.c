/* A run's set-up, and its accounts at pauses, at `begin` and at the end. */
#include "sim/run.h"

#include "collectors/count_statistics.h"
#include "sim/costs.h"
#include "support/fail.h"

#include <time.h>

/* Keeps every space of objects within the reach of 4-byte references. */
#define MAX_COMPRESSED_CAPACITY (UINT64_C(3) << 30)

enum { SPARE_CAPACITY = 8 << 20, BYTES_AROUND_OBJECT = 32 };

uint64_t ram_pages_at(uint64_t smallest_pages, unsigned step)
{
    static const uint64_t thousandths[] = {1000, 1189, 1414, 1682};
    return (smallest_pages << step / 4) * thousandths[step % 4] / 1000;
}

/* Address space is cheap but not free, so this bounds what one space can need. */
static uint64_t choose_capacity(const struct tape *tape, const struct run_options *options)
{
    const struct tape_summary *summary = tape->summary;
    const struct placement *held = &summary->placements.by_oracle[run_oracle(options)];
    uint64_t around = summary->slots * BYTES_AROUND_OBJECT + summary->alignment_bytes;
    uint64_t before_begin = held->peak_before_begin ? held->peak_before_begin + around : 0;
    uint64_t all =
        2 * (summary->padded_bytes + (uint64_t)summary->totals.objects * BYTES_AROUND_OBJECT);
    uint64_t needed = MAX(held->peak_bytes + around, before_begin);
    uint64_t wanted = 16 * needed; /* for an allocator's worst fragmentation */
    if (options->type->kind == COLLECTOR) {
        needed = MAX(options->heap_bytes, before_begin);
        wanted = MAX(options->heap_bytes, 8 * before_begin);
    } else if (options->oracle == ORACLE_PROGRAM) {
        wanted += (uint64_t)summary->totals.objects * BYTES_AROUND_OBJECT; /* leaks have no slots */
    }
    wanted = MIN(wanted, all) + SPARE_CAPACITY;
    if (summary->totals.pointer_bytes == 8)
        return wanted;
    if (MIN(needed, all) > MAX_COMPRESSED_CAPACITY)
        fail("%s: with 4-byte pointers the limit for a heap is %lu GB", tape->name,
             MAX_COMPRESSED_CAPACITY >> 30);
    return MIN(wanted, MAX_COMPRESSED_CAPACITY);
}

double native_seconds(void)
{
    struct timespec time = {0};
    if (!SIMULATED)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static struct ledger *current_ledger(struct run *run)
{
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
        run->result.ledger.operations[operation] =
            run->arena.operations[operation] - run->unmeasured_operations[operation];
    return &run->result.ledger;
}

/* Leaves all that has been done since `ledger` was current out of the accounts. */
static void return_to(struct run *run, const struct ledger *ledger)
{
    run->result.ledger = *ledger;
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
        run->unmeasured_operations[operation] =
            run->arena.operations[operation] - ledger->operations[operation];
}

static bool is_timed(const struct run *run)
{
    return run->options.machine && run->phase == MEASURING;
}

static size_t find_roots(struct mutator *mutator, const uint32_t **slots)
{
    struct run *run = (struct run *)mutator;
    *slots = run->root_slots;
    return tape_held_slots(run->reader, run->result.clock, run->root_slots);
}

static uint32_t next_held(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    return next_hold_started(&run->holds, run->reader, run->result.clock);
}

static uint32_t next_let_go(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    return next_hold_ended(&run->holds, run->result.clock);
}

static void pause_mutator(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    if (is_timed(run))
        run->cycles_at_pause = manager_cost(run->options.machine, current_ledger(run)).cycles;
}

static void account_for_pause(struct run *run, const struct collection *collection)
{
    struct run_result *result = &run->result;
    const struct machine_spec *machine = run->options.machine;
    uint64_t pause = manager_cost(machine, current_ledger(run)).cycles - run->cycles_at_pause;
    result->collection_cycles += pause;
    result->max_pause_cycles = MAX(result->max_pause_cycles, pause);
    if (run->options.collection_log)
        fprintf(run->options.collection_log, "%u,%s,%lu,%lu,%lu,%lu\n", result->clock,
                collection->kind, collection->live_objects, collection->used_bytes,
                run->cycles_at_pause + mutator_cost(machine, &result->ledger).cycles, pause);
}

static void resume_mutator(struct mutator *mutator, const struct collection *collection)
{
    struct run *run = (struct run *)mutator;
    bool full = collection->is_complete;
    if (run->checker)
        check_collection(run->checker, full, collection->live_objects);
    if (run->checker && run->manager->count_of) {
        const uint32_t *roots;
        size_t count = find_roots(mutator, &roots);
        check_counts(run->checker, roots, count, collection->live_objects);
    }
    if (run->phase == MEASURING) {
        run->result.collections++;
        run->result.full_collections += full;
    }
    if (is_timed(run))
        account_for_pause(run, collection);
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
    run->phase = totals->events[EVENT_BEGIN] ? WARMING_UP : MEASURING;
    run->result.fits = true;
    run->root_slots = memory_reserve((slots + 1) * sizeof(uint32_t));
    run->mutator =
        (struct mutator){.shapes = tape->shapes,
                         .runs = tape->runs,
                         .objects_have_header =
                             MIN(totals->header_bytes, totals->lowest_pointer_offset) >= WORD_BYTES,
                         .windows = memory_reserve(slots * sizeof(uint64_t)),
                         .find_roots = find_roots,
                         .next_held = next_held,
                         .next_let_go = next_let_go,
                         .pause = pause_mutator,
                         .resume = resume_mutator};
    memory_prefer_huge_pages(run->mutator.windows, slots * sizeof(uint64_t));

    run->arena.pointer_bytes = totals->pointer_bytes;
    run->arena.spec = options->machine;
    run->arena.paging = options->paging;
    run->arena.poisons = options->checks;
    run->arena.payer = &run->result.ledger.manager;
    arena_plan(&run->arena, choose_capacity(tape, options));
    run->manager =
        options->type->create(&(struct manager_setup){.arena = &run->arena,
                                                      .mutator = &run->mutator,
                                                      .type = options->type,
                                                      .statistics = options->statistics,
                                                      .tape = tape,
                                                      .oracle = run_oracle(options),
                                                      .heap_bytes = options->heap_bytes,
                                                      .warms_up = run->phase == WARMING_UP});
    run->mutator.windows[0] = run->manager->payload_offset; /* so that slot 0 refers to null */
    if (options->checks)
        run->checker = checker_start(run->manager, options->type, slots, &run->result.clock);
    if (options->collection_log)
        fputs("clock,kind,live_objects,used_bytes,start_cycles,pause_cycles\n",
              options->collection_log);
    return run;
}

void run_begin(struct run *run)
{
    run->phase = BEGINNING;
    return_to(run, &(struct ledger){0});
    machine_forget_faults(&run->arena.machine);
}

void run_stop_accounts(struct run *run)
{
    run->stopped_ledger = *current_ledger(run);
    run->arena.machine.counts_depths = false;
}

void run_resume_accounts(struct run *run)
{
    run->arena.machine.counts_depths = true;
    return_to(run, &run->stopped_ledger);
}

void run_make_starting_heap(struct run *run)
{
    if (run->manager->begin)
        run->manager->begin(run->manager);
    run->arena.machine.peak_pages = run->arena.machine.touched_pages;
    run_resume_accounts(run);
    if (run->options.statistics)
        *run->options.statistics = (struct count_statistics){0};
    run->result.seconds = -native_seconds(); /* the block's end adds the time then */
    run->phase = MEASURING;
}

struct run_result run_finish(struct run *run)
{
    const struct machine *machine = &run->arena.machine;
    current_ledger(run);
    struct run_result result = run->result;
    memcpy(result.all_operations, run->arena.operations, sizeof result.all_operations);
    result.footprint_bytes = machine->peak_pages * PAGE_BYTES;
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
    array_free(run->holds.open);
    g_free(run);
    return result;
}
