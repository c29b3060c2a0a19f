/* Reference counting: immediate (Collins, 1960), deferred (Deutsch and Bobrow, 1976), or coalescing
 * (Levanoni and Petrank, 2001), with the treatment of new objects from Shahriyar, Blackburn and
 * Frampton (2012).
 *
 * A collection makes all increments before any decrement, and frees nothing until both are done, so
 * a count of zero is then the truth. The increments are a trace that stops at counted objects. A
 * backup trace drops all that is pending and counts from scratch.
 *
 * Left out: holds on objects that span no allocation are not counted, even by the immediate kind.
 */
#include "collectors/counter.h"

#include <glib.h>

enum { FREES_BEFORE_PAUSE = 256 }; /* the rest of a longer cascade counts as a pause */

INLINE struct kept keep_anywhere(struct tracer tracer, address object)
{
    return tracer.collector->plan->parts & LINES ? keep(tracer, object, true)
                                                 : keep(tracer, object, false);
}

OUT_OF_LINE address adopt(struct collector *collector, address object)
{
    struct tracer tracer = tracer_of(collector);
    count_one(tracer.arena, FIRST_INCREMENT);
    if (counter_of(tracer)->born_dead) {
        object = keep_anywhere(tracer, object).object;
        if (!counter_of(tracer)->count_mask)
            store64(tracer.arena, object + WORD_BYTES, 0);
    } else {
        push(tracer.arena, &collector->gray, object);
    }
    count_up(tracer, object, load64(tracer.arena, object) | COUNTED | WATCHED);
    return object;
}

INLINE address increment_root(struct tracer tracer, address object)
{
    tally_source(counter_of(tracer), ROOT_INCREMENTS);
    return enqueue(tracer, counter_of(tracer)->roots, increment(tracer, object));
}

void counter_free_object(struct counter *counter, address object, uint64_t header)
{
    struct collector *collector = &counter->collector;
    struct arena *arena = collector->manager.arena;
    uint64_t bytes = object_bytes(collector, shape_in(collector, header));
    count_one(arena, RECLAIM);
    add_survivor(collector, shape_in(collector, header), -1);
    if (SIMULATED && counter->timing == IMMEDIATE)
        note_reclaimed(collector->manager.mutator, shape_in(collector, header)->bytes);
    if (unlikely(bytes > MAX_SMALL_BYTES)) {
        large_free(&collector->large, object);
    } else if (collector->plan->parts & LINES) {
        lines_count(arena, &collector->lines, object, bytes, -1);
    } else {
        cell_unmark(arena, &collector->cells, object);
        if (counter->timing == IMMEDIATE)
            cell_free(&collector->cells, object);
    }
}

/* Returns false if it stopped at `most` objects. */
static OUT_OF_LINE bool free_the_doomed(struct counter *counter, uint64_t most)
{
    struct tracer tracer = tracer_of(&counter->collector);
    while (!is_empty(&counter->doomed)) {
        if (SIMULATED && !most--)
            return false;
        address object = pop(tracer.arena, &counter->doomed);
        uint64_t header = load64(tracer.arena, object) - DOOMED;
        if (is_referenced(tracer, object, header)) {
            store64(tracer.arena, object, suspect(tracer, object, header));
            continue;
        }
        if (tallies(counter))
            tally_death(&counter->tally, object);
        if (header & COUNTED)
            scan(tracer, object, header, decrement);
        if (header & CANDIDATE)
            store64(tracer.arena, object, header & ~(uint64_t)COUNTED);
        else
            counter_free_object(counter, object, header);
    }
    return true;
}

/* Freeing as it goes keeps the table short, and touches each object while it is in the cache. */
static OUT_OF_LINE void apply_decrements(struct counter *counter, struct bump_range *decrements,
                                         enum count_source source)
{
    struct tracer tracer = tracer_of(&counter->collector);
    for (address at = decrements->region.base; at < decrements->cursor; at += WORD_BYTES) {
        tally_source(counter, source);
        decrement(tracer, load64(tracer.arena, at));
        if (!is_empty(&counter->doomed))
            free_the_doomed(counter, UINT64_MAX);
    }
    bump_clear(decrements);
}

/* With statistics, the logged objects are scanned here, where their age is known. */
static void tally_logged_objects(struct counter *counter)
{
    struct tracer tracer = tracer_of(&counter->collector);
    while (!is_empty(&counter->collector.logged)) {
        address object = pop(tracer.arena, &counter->collector.logged);
        tally_source(counter,
                     tally_is_new(&counter->tally, object) ? NEW_INCREMENTS : OLD_INCREMENTS);
        scan(tracer, object, load64(tracer.arena, object), increment);
    }
}

static struct bump_range *swap_root_buffers(struct counter *counter)
{
    struct bump_range *old_roots = counter->roots;
    counter->roots = &counter->root_buffers[old_roots == &counter->root_buffers[0]];
    return old_roots;
}

static void count_roots_at_once(struct counter *counter)
{
    struct tracer tracer = tracer_of(&counter->collector);
    struct manager *manager = &counter->collector.manager;
    count_one(tracer.arena, COUNT_POLL);
    for (uint32_t slot; (slot = manager->mutator->next_held(manager->mutator));) {
        count_one(tracer.arena, COUNT_ROOT);
        increment(tracer, reference_to(manager, slot));
    }
    for (uint32_t slot; (slot = manager->mutator->next_let_go(manager->mutator));)
        decrement(tracer, reference_to(manager, slot));
}

static OUT_OF_LINE void settle_counts(struct counter *counter)
{
    if (counter->timing == IMMEDIATE) {
        count_roots_at_once(counter);
    } else {
        struct bump_range *old_roots = swap_root_buffers(counter);
        if (tallies(counter))
            tally_logged_objects(counter);
        trace_with(&counter->collector, increment_root, increment);
        apply_decrements(counter, &counter->born, BIRTH_DECREMENTS);
        apply_decrements(counter, &counter->overwritten, OVERWRITE_DECREMENTS);
        apply_decrements(counter, old_roots, ROOT_DECREMENTS);
    }
    free_the_doomed(counter, UINT64_MAX);
}

INLINE address recount(struct tracer tracer, address object)
{
    struct counter *counter = counter_of(tracer);
    if (!object)
        return object;
    count_one(tracer.arena, RECOUNT);
    struct kept kept = keep_anywhere(tracer, object);
    uint64_t header = load64(tracer.arena, kept.object);
    if (kept.is_first) {
        if (tallies(counter))
            tally_survivor(&counter->tally, object, shape_in(tracer.collector, header)->bytes);
        bool stays_stuck = counter->overflow == OVERFLOW_STUCK && !(~header & counter->count_mask);
        header = (header & ~(DOOMED | (stays_stuck ? 0 : counter->count_mask))) | COUNTED | WATCHED;
        if (!counter->count_mask)
            store64(tracer.arena, kept.object + WORD_BYTES, 0);
    }
    count_up(tracer, kept.object, header);
    return kept.object;
}

INLINE address recount_root(struct tracer tracer, address object)
{
    struct counter *counter = counter_of(tracer);
    object = recount(tracer, object);
    return counter->timing == IMMEDIATE ? object : enqueue(tracer, counter->roots, object);
}

static void trace_for_backup(struct collector *collector)
{
    struct counter *counter = (struct counter *)collector;
    if (counter->timing == IMMEDIATE)
        count_roots_at_once(counter); /* so that none is still to come */
    struct bump_range *pending[] = {&counter->born, &counter->overwritten, counter->roots,
                                    &counter->doomed};
    for (size_t index = 0; index < G_N_ELEMENTS(pending); index++)
        bump_clear(pending[index]);
    overflow_clear(&counter->table);
    prepare_all(collector);
    trace_with(collector, recount_root, recount);
    finish_collection(collector);
}

static void count(struct counter *counter, bool deletes_cycles)
{
    counter->collector.kind = deletes_cycles ? "cycles" : "counting";
    prepare_young(&counter->collector);
    settle_counts(counter);
    purge_candidates(counter);
    if (deletes_cycles)
        delete_cycles(counter);
    bump_clear(&counter->doomed);
    finish_collection(&counter->collector);
}

static void collect_by_counting(struct collector *collector)
{
    count((struct counter *)collector, false);
}

static void collect_with_trial_deletion(struct collector *collector)
{
    count((struct counter *)collector, true);
}

/* A trace after every count shows what counting alone would have left. */
static void collect_and_tally(struct collector *collector)
{
    collect_by_counting(collector);
    uint64_t left = collector->survivors.objects;
    trace_for_backup(collector);
    tally_collection(&((struct counter *)collector)->tally, left - collector->survivors.objects);
}

void settle_at_once(struct counter *counter)
{
    struct mutator *mutator = counter->collector.manager.mutator;
    count_roots_at_once(counter);
    if (free_the_doomed(counter, FREES_BEFORE_PAUSE))
        return;
    mutator->pause(mutator);
    free_the_doomed(counter, UINT64_MAX);
    mutator->resume(mutator, NULL);
}

void plan_counting(struct counter *counter, bool has_statistics)
{
    struct plan *plan = &counter->plan;
    plan->collect_all = counter->tries_deletion ? collect_with_trial_deletion : trace_for_backup;
    plan->collect_young = counter->timing == IMMEDIATE ? NULL : collect_by_counting;
    if (has_statistics)
        plan->collect_all = plan->collect_young = collect_and_tally;
}
