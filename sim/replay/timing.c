#include "sim/replay/timing.h"

#include "sim/replay/costs.h"
#include "sim/replay/run.h"

#include <time.h>

double native_seconds(void)
{
    struct timespec time = {0};
    if (!SIMULATED)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool is_timed(const struct run *run)
{
    return run->keeps_time && run->mutator.phase == MEASURING;
}

uint64_t cycles_so_far(struct run *run)
{
    if (!SIMULATED)
        return llround((run->result.seconds + native_seconds()) * 1e9);
    const struct ledger *ledger = run_ledger(run);
    return mutator_cost(run->options.machine, ledger).cycles +
           manager_cost(run->options.machine, run->options.type, ledger).cycles;
}

static bool follows_paces(const struct run *run)
{
    return SIMULATED && run->keeps_time && !is_flat(run->options.machine);
}

/* While the accounts are stopped, the ledger holds work that will be taken off again. */
static void close_manager_account(struct run *run)
{
    if (!run->arena.machine.is_measuring)
        return;
    run_ledger(run);
    settle_manager(run->options.machine, run->options.type, &run->result.ledger);
}

void take_program_sample(struct run *run, const struct core_sample *sample)
{
    if (!follows_paces(run))
        return;
    machine_settle(&run->arena.machine);
    settle_mutator(run->options.machine, &run->result.ledger);
    pace_add_sample(&run->result.ledger.mutator_account.pace, sample);
}

void take_manager_sample(struct mutator *mutator, const struct core_sample *sample)
{
    struct run *run = (struct run *)mutator;
    if (!follows_paces(run))
        return;
    close_manager_account(run);
    pace_add_sample(&run->result.ledger.manager_account.pace, sample);
}

/* The sample's caches started empty, so its misses are the lines that the work uses. The machine
 * says which of its own caches still have them. */
void charge_vm_work(struct mutator *mutator, bool is_full)
{
    struct run *run = (struct run *)mutator;
    const struct core_sample *sample = &run->vm_work[is_full];
    struct pace *pace = &run->result.ledger.manager_account.pace, own = *pace;
    if (!sample->instructions || !follows_paces(run)) {
        count_many(&run->arena, MEASURED, sample->instructions);
        return;
    }
    close_manager_account(run);
    *pace = (struct pace){0};
    pace_add_sample(pace, sample);
    count_many(&run->arena, MEASURED, sample->instructions);
    machine_use_vm_lines(&run->arena.machine, sample->l2_misses);
    close_manager_account(run);
    *pace = own;
}

/* A native run has one thread, and keeps its time as one part. */
void start_shared_work(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    if (!is_timed(run))
        return;
    if (SIMULATED)
        close_manager_account(run);
    memcpy(run->timing.unshared, run->result.ledger.manager_account.cycles,
           sizeof run->timing.unshared);
    if (!SIMULATED)
        run->timing.unshared[0] = native_seconds();
}

/* Pages come from the disk one at a time, so all of the wait for them elapses. */
double end_shared_work(struct mutator *mutator, double elapsed_share)
{
    struct run *run = (struct run *)mutator;
    if (!is_timed(run))
        return 0;
    if (!SIMULATED)
        return native_seconds() - run->timing.unshared[0];
    close_manager_account(run);
    double *cycles = run->result.ledger.manager_account.cycles, all = 0;
    for (enum time_part part = 0; part < TIME_PAGING; part++) {
        double shared = cycles[part] - run->timing.unshared[part];
        cycles[part] -= shared * (1 - elapsed_share);
        all += shared;
    }
    run->timing.background_cycles += all * (1 - elapsed_share);
    return all / (run->options.machine->clock_ghz * 1e9);
}

struct pace calibrated_pace(const struct manager_type *type, enum activity activity)
{
    struct pace pace = {0};
    pace_add_sample(&pace, &type->samples[activity]);
    return pace;
}

static void change_activity(struct run *run, enum activity activity)
{
    if (!follows_paces(run))
        return;
    close_manager_account(run);
    if (!is_real(run->options.type))
        run->result.ledger.manager_account.pace = calibrated_pace(run->options.type, activity);
}

static uint64_t without_faults(const struct run *run, uint64_t cycles)
{
    const struct ledger *ledger = &run->result.ledger;
    uint64_t faults = ledger->mutator.faults + ledger->manager.faults;
    return SIMULATED ? cycles - faults * fault_cycles(run->options.machine) : cycles;
}

struct clocks read_clocks(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    const struct run_timing *timing = &run->timing;
    double rate = 1e9 * (SIMULATED ? run->options.machine->clock_ghz : 1);
    uint64_t now = without_faults(run, cycles_so_far(run));
    uint64_t paused =
        timing->paused_cycles + (timing->is_paused ? now - timing->cpu_cycles_at_pause : 0);
    return (struct clocks){(double)now / rate, (double)paused / rate};
}

void start_pause(struct mutator *mutator)
{
    struct run *run = (struct run *)mutator;
    struct run_timing *timing = &run->timing;
    if (!is_timed(run))
        return;
    change_activity(run, IN_PAUSES);
    timing->is_paused = true;
    timing->pause_start = cycles_so_far(run);
    timing->cpu_cycles_at_pause = without_faults(run, timing->pause_start);
    if (SIMULATED)
        footprint_before_pause(&run->footprint);
}

void start_collection_log(FILE *log)
{
    if (log)
        fputs("clock,kind,live_objects,used_bytes,start_cycles,pause_cycles,pauses,heap_bytes,"
              "used_bytes_before,promoted_bytes,remembered,live_bytes,allocated_bytes\n",
              log);
}

static void log_collection(struct run *run, const struct collection *collection)
{
    const pause_list *pauses = &run->timing.pauses;
    size_t first = collection->is_incremental ? run->timing.logged_pauses : pauses->count - 1;
    uint64_t cycles = 0;
    for (size_t index = first; index < pauses->count; index++)
        cycles += pauses->items[index].cycles;
    FILE *log = run->options.collection_log;
    fprintf(log, "%u,%s,%lu,%lu,%lu,%lu,%lu,%lu,%lu,", clock_of(&run->mutator), collection->kind,
            collection->live_objects, collection->used_bytes, pauses->items[first].start, cycles,
            pauses->count - first, collection->heap_bytes, collection->used_bytes_before);
    if (collection->is_young)
        fprintf(log, "%lu,%lu", collection->promoted_bytes, collection->remembered);
    else
        fputs(",", log);
    fprintf(log, ",%lu,%lu\n", run->mutator.born.bytes - run->mutator.reclaimed.bytes,
            run->mutator.born.bytes);
    run->timing.logged_pauses = pauses->count;
}

void end_pause(struct run *run, const struct collection *collection)
{
    struct run_timing *timing = &run->timing;
    if (!is_timed(run))
        return;
    change_activity(run, BETWEEN_PAUSES);
    uint64_t now = cycles_so_far(run);
    timing->is_paused = false;
    timing->paused_cycles += without_faults(run, now) - timing->cpu_cycles_at_pause;
    array_push(timing->pauses, (struct pause){timing->pause_start, now - timing->pause_start});
    if (SIMULATED)
        footprint_after_pause(&run->footprint);
    run_follow_memory(run);
    if (collection && run->options.collection_log)
        log_collection(run, collection);
}
