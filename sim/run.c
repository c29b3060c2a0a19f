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
    if (options->type->kind == ALLOCATOR)
        needed += 4 * MIN(options->type->chosen[OPTION_DELAY],
                          all);    /* small objects take more than their size */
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

static bool is_timed(const struct run *run)
{
    return (SIMULATED ? run->options.machine != NULL : reads_clocks(run->options.type)) &&
           run->phase == MEASURING;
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

/* In a native run, nanoseconds. */
static uint64_t cycles_so_far(struct run *run)
{
    if (!SIMULATED)
        return llround((run->result.seconds + native_seconds()) * 1e9);
    const struct ledger *ledger = current_ledger(run);
    return mutator_cost(run->options.machine, ledger).cycles +
           manager_cost(run->options.machine, ledger).cycles;
}

static uint64_t cpu_cycles(struct run *run, uint64_t cycles)
{
    const struct ledger *ledger = &run->result.ledger;
    return SIMULATED ? cycles - (ledger->mutator.faults + ledger->manager.faults) *
                                    fault_cycles(run->options.machine)
                     : cycles;
}

static struct clocks read_clocks(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    double rate = 1e9 * (SIMULATED ? run->options.machine->clock_ghz : 1);
    uint64_t now = cpu_cycles(run, cycles_so_far(run));
    uint64_t paused = run->paused_cycles + (run->is_paused ? now - run->cpu_cycles_at_pause : 0);
    return (struct clocks){(double)now / rate, (double)paused / rate};
}

static void pause_mutator(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    if (!is_timed(run))
        return;
    run->is_paused = true;
    run->pause_start = cycles_so_far(run);
    run->cpu_cycles_at_pause = cpu_cycles(run, run->pause_start);
    if (SIMULATED)
        footprint_before_pause(&run->footprint, run->result.clock);
}

static void log_collection(struct run *run, const struct collection *collection)
{
    size_t first = collection->is_incremental ? run->logged_pauses : run->pauses.count - 1;
    uint64_t cycles = 0;
    for (size_t index = first; index < run->pauses.count; index++)
        cycles += run->pauses.items[index].cycles;
    fprintf(run->options.collection_log, "%u,%s,%lu,%lu,%lu,%lu,%lu,%lu\n", run->result.clock,
            collection->kind, collection->live_objects, collection->used_bytes,
            run->pauses.items[first].start, cycles, run->pauses.count - first,
            collection->heap_bytes);
    run->logged_pauses = run->pauses.count;
}

static void end_pause(struct run *run)
{
    uint64_t now = cycles_so_far(run);
    run->is_paused = false;
    run->paused_cycles += cpu_cycles(run, now) - run->cpu_cycles_at_pause;
    array_push(run->pauses, (struct pause){run->pause_start, now - run->pause_start});
    if (SIMULATED)
        footprint_after_pause(&run->footprint);
}

static void resume_mutator(struct mutator *mutator, const struct collection *collection)
{
    struct run *run = (struct run *)mutator;
    if (is_timed(run))
        end_pause(run);
    if (!collection)
        return;
    if (run->checker)
        check_collection(run->checker, collection->is_complete, collection->live_objects);
    if (run->checker && run->manager->count_of) {
        const uint32_t *roots;
        size_t count = find_roots(mutator, &roots);
        check_counts(run->checker, roots, count, collection->live_objects);
    }
    if (run->phase == MEASURING) {
        run->result.collections++;
        run->result.full_collections += collection->is_complete;
    }
    if (is_timed(run) && run->options.collection_log)
        log_collection(run, collection);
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
                         .owners = memory_reserve(slots * sizeof(struct owner)),
                         .find_roots = find_roots,
                         .next_held = next_held,
                         .next_let_go = next_let_go,
                         .read_clocks = read_clocks,
                         .pause = pause_mutator,
                         .resume = resume_mutator};
    memory_prefer_huge_pages(run->mutator.windows, slots * sizeof(uint64_t));

    run->arena.pointer_bytes = totals->pointer_bytes;
    run->arena.spec = options->machine;
    run->arena.paging = options->paging;
    run->arena.poisons = options->checks;
    run->arena.payer = &run->result.ledger.manager;
    run->arena.program_payer = &run->result.ledger.mutator;
    run->delay_bytes = options->type->kind == ALLOCATOR ? options->type->chosen[OPTION_DELAY] : 0;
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
    run->footprint = watch_footprint(run->manager, tape);
    if (options->checks)
        run->checker = checker_start(run->manager, options->type, slots, &run->result.clock);
    if (options->collection_log)
        fputs("clock,kind,live_objects,used_bytes,start_cycles,pause_cycles,pauses,heap_bytes\n",
              options->collection_log);
    return run;
}

void run_begin(struct run *run)
{
    run->phase = BEGINNING;
    run->result.ledger = (struct ledger){0};
    memcpy(run->unmeasured_operations, run->arena.operations, sizeof run->unmeasured_operations);
    machine_forget_faults(&run->arena.machine);
}

/* A counting collector comes here for each forgotten pointer, so these copy little. */
void run_stop_accounts(struct run *run)
{
    run->stopped_misses = run->result.ledger.manager;
    run->arena.machine.counts_depths = false;
#pragma GCC unroll 128
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
        run->unmeasured_operations[operation] -= run->arena.operations[operation];
}

void run_resume_accounts(struct run *run)
{
    run->result.ledger.manager = run->stopped_misses;
    run->arena.machine.counts_depths = true;
#pragma GCC unroll 128
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
        run->unmeasured_operations[operation] += run->arena.operations[operation];
}

void run_make_starting_heap(struct run *run)
{
    if (run->manager->begin)
        run->manager->begin(run->manager);
    run->arena.machine.peak_pages = run->arena.machine.touched_pages;
    run->footprint = watch_footprint(run->manager, run->tape);
    run->mutator.traced_bytes = 0;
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
    result.traced_bytes = run->mutator.traced_bytes;
    result.missed_deadlines = run->mutator.missed_deadlines;
    if (SIMULATED && run->options.machine && result.fits) {
        divide_footprint(&run->footprint, run->tape, result.clock, result.footprint_parts);
        summarise_pauses(&run->pauses, cycles_so_far(run), run->options.machine->clock_ghz * 1e6,
                         &result.pauses);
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
    array_free(run->pauses);
    g_free(run);
    return result;
}
