/* A trial replays the trace in a heap that grows only where the collector would give up. If it
 * never grows, that heap fits. If it does, the next trial starts at the size that it reached.
 *
 * In a heap that is just enough a collector may trace everything thousands of times, and learn
 * nothing. So all trials share a budget of effort, and the one that exhausts it is cut short. The
 * rest is then decided from the reachable objects. */
#include "sim/runs/heap_estimate.h"

#include "sim/interface/heap_trial.h"
#include "support/fail.h"

enum {
    BUDGET_IN_REPLAYS = 2,
    LEAST_BUDGET = 30000000, /* efforts are in the unit of collecting_effort */
    MOST_GROWTH = 4,         /* of the heap in one trial, since that sets its addresses aside */
    MARGIN_SHARE = 28 /* added to a heap that no trial has proved; more than Serial keeps empty */
};

/* Of a whole replay, apart from its collections. */
static uint64_t replaying_effort(const struct tape *tape, bool makes_accesses)
{
    const struct trace_totals *totals = &tape->summary->totals;
    return 12 * (uint64_t)totals->objects + 4 * totals->events[EVENT_LINK] +
           (makes_accesses ? 20 * (uint64_t)totals->objects + 2 * tape->summary->probes : 0);
}

/* What the trial needed when it was cut short, and the room of all that is yet to be added to the
 * reachable objects before they peak. */
static uint64_t extrapolate(const struct tape *tape, const struct heap_trial *trial,
                            struct bound bound)
{
    uint64_t peak = MAX(tape_peak(tape, ORACLE_REACH), 1);
    double share_to_come = (double)(peak - MIN(trial->reachable_bytes, peak)) / (double)peak;
    return trial->needed_pages * PAGE_BYTES + (uint64_t)(share_to_come * (double)bound.bytes);
}

static uint64_t with_margin(const struct tape *tape, uint64_t bytes)
{
    return round_up_to_grid(tape, bytes + bytes / MARGIN_SHARE);
}

uint64_t estimate_minimum(const struct tape *tape, struct run_options options, struct bound bound)
{
    uint64_t heap = round_up_to_grid(tape, bound.bytes + MOST_ROUNDING_BYTES);
    if (bound.is_tight)
        return heap;
    uint64_t trial_effort = replaying_effort(tape, options.machine);
    uint64_t budget = MAX(BUDGET_IN_REPLAYS * replaying_effort(tape, true), LEAST_BUDGET);
    for (;;) {
        if (heap > MOST_HEAP_BYTES)
            fail("%s: %s fits in no heap", tape->name, options.type->name);
        budget -= MIN(trial_effort, budget);
        struct heap_trial trial = {.pages = heap / PAGE_BYTES,
                                   .step_pages = divide_up(heap_at(tape, 1), PAGE_BYTES),
                                   .most_effort = budget};
        struct run_result result;
        options.prepared = &trial;
        options.heap_bytes = MOST_GROWTH * heap;
        replay_runs(tape, &options, &result, 1);
        budget -= MIN(collecting_effort(result.all_operations), budget);
        bool has_grown = trial.pages > heap / PAGE_BYTES;
        if (result.fits && !has_grown)
            return heap;
        heap = MAX(heap, round_up_to_grid(tape, trial.pages * PAGE_BYTES));
        if (trial.is_cut_short)
            return with_margin(tape, MAX(heap, extrapolate(tape, &trial, bound)));
        if (!result.fits) /* it gave up in a way that a trial cannot prevent */
            heap = round_up_to_grid(tape, heap + (heap - bound.bytes) / 2 + 1);
        else if (budget < trial_effort)
            return with_margin(tape, heap);
    }
}
