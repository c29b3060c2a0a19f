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
#include "collectors/counting.h"

#include "collectors/remembered.h"

#include <glib.h>

enum { FREES_BEFORE_PAUSE = 256 }; /* the rest of a longer cascade counts as a pause */

INLINE void tally_source(struct counter *counter, enum count_source source)
{
    if (tallies(counter))
        counter->tally.source = source;
}

INLINE void tally_change(struct tracer tracer, address object)
{
    if (tallies(counter_of(tracer)))
        tally_operation(&counter_of(tracer)->tally, object,
                        *(raw64 *)(tracer.arena->memory + object + WORD_BYTES));
}

INLINE struct kept keep_anywhere(struct tracer tracer, address object)
{
    return tracer.collector->plan->parts & LINES ? keep(tracer, object, true)
                                                 : keep(tracer, object, false);
}

/* A new object's first increment brings it, and so its fields, into the counts. */
static OUT_OF_LINE address adopt(struct collector *collector, address object)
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

INLINE address increment(struct tracer tracer, address object)
{
    if (!object)
        return object;
    count_one(tracer.arena, INCREMENT);
    uint64_t header = load64(tracer.arena, object);
    if (unlikely(header & FORWARDED)) {
        object = header - FORWARDED;
        header = load64(tracer.arena, object);
    }
    if (!(header & COUNTED))
        return adopt(tracer.collector, object);
    count_up(tracer, object, header);
    tally_change(tracer, object);
    return object;
}

INLINE address enqueue(struct tracer tracer, struct bump_space *decrements, address object)
{
    count_one(tracer.arena, ENQUEUE);
    push(tracer.arena, decrements, object);
    return object;
}

INLINE address increment_root(struct tracer tracer, address object)
{
    tally_source(counter_of(tracer), ROOT_INCREMENTS);
    return enqueue(tracer, counter_of(tracer)->roots, increment(tracer, object));
}

INLINE uint64_t doom(struct tracer tracer, address object, uint64_t header)
{
    count_one(tracer.arena, DOOM);
    push(tracer.arena, &counter_of(tracer)->doomed, object);
    return header | DOOMED;
}

/* A count that falls, but not to zero, may be held up by a cycle alone. */
INLINE uint64_t suspect(struct tracer tracer, address object, uint64_t header)
{
    if (!counter_of(tracer)->tries_deletion || header & CANDIDATE ||
        !shape_in(tracer.collector, header)->run_count)
        return header;
    count_one(tracer.arena, TRIAL_CANDIDATE);
    push(tracer.arena, &counter_of(tracer)->candidates, object);
    return header | CANDIDATE;
}

INLINE address decrement(struct tracer tracer, address object)
{
    if (!object)
        return object;
    count_one(tracer.arena, DECREMENT);
    uint64_t header = load64(tracer.arena, object);
    if (!count_down(tracer, object, &header))
        header = suspect(tracer, object, header);
    else if (!(header & DOOMED))
        header = doom(tracer, object, header);
    store64(tracer.arena, object, header);
    tally_change(tracer, object);
    return object;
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
static OUT_OF_LINE void apply_decrements(struct counter *counter, struct bump_space *decrements,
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

static struct bump_space *swap_root_buffers(struct counter *counter)
{
    struct bump_space *old_roots = counter->roots;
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
        increment(tracer, payload_of(manager->mutator, slot) - manager->payload_offset);
    }
    for (uint32_t slot; (slot = manager->mutator->next_let_go(manager->mutator));)
        decrement(tracer, payload_of(manager->mutator, slot) - manager->payload_offset);
}

static OUT_OF_LINE bool settle_counts(struct counter *counter, uint64_t most_frees)
{
    if (counter->timing == IMMEDIATE) {
        count_roots_at_once(counter);
    } else {
        struct bump_space *old_roots = swap_root_buffers(counter);
        if (tallies(counter))
            tally_logged_objects(counter);
        trace_with(&counter->collector, increment_root, increment);
        apply_decrements(counter, &counter->born, BIRTH_DECREMENTS);
        apply_decrements(counter, &counter->overwritten, OVERWRITE_DECREMENTS);
        apply_decrements(counter, old_roots, ROOT_DECREMENTS);
    }
    return free_the_doomed(counter, most_frees);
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
    struct bump_space *pending[] = {&counter->born, &counter->overwritten, counter->roots,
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
    settle_counts(counter, UINT64_MAX);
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

static address allocate_counted(struct manager *manager, const struct shape *shape,
                                uint64_t identity)
{
    struct counter *counter = (struct counter *)manager;
    struct collector *collector = &counter->collector;
    struct tracer tracer = tracer_of(collector);
    if (counter->timing == IMMEDIATE && !settle_counts(counter, FREES_BEFORE_PAUSE)) {
        manager->mutator->pause(manager->mutator);
        free_the_doomed(counter, UINT64_MAX);
        manager->mutator->resume(manager->mutator, NULL);
    }
    address object = allocate_in_cells(manager, shape, identity);
    count_one(tracer.arena, COUNT_BIRTH);
    add_survivor(collector, shape, 1);
    if (likely(object_bytes(collector, shape) <= MAX_SMALL_BYTES))
        cell_mark(tracer.arena, &collector->cells, object);
    else
        large_mark(&collector->large, object);
    if (!counter->count_mask)
        store64(tracer.arena, object + WORD_BYTES, 0);

    uint64_t header = identity | (counter->born_clean ? 0 : COUNTED);
    if (counter->timing != COALESCING) {
        store64(tracer.arena, object, doom(tracer, object, header));
        return object;
    }
    /* The count of one, which the first collection takes back, is what finds it if it dies young.
     */
    count_up(tracer, enqueue(tracer, &counter->born, object), header);
    if (!counter->born_clean)
        push(tracer.arena, &collector->logged, object);
    if (tallies(counter))
        tally_birth(&counter->tally, object, shape->bytes);
    return object;
}

static void count_write(struct manager *manager, address object, address field, address target)
{
    (void)object;
    struct tracer tracer = tracer_of((struct collector *)manager);
    count_one(tracer.arena, COUNT_BARRIER);
    increment(tracer, target);
    decrement(tracer, load_reference(tracer.arena, field));
}

INLINE address enqueue_overwritten(struct tracer tracer, address object)
{
    return object ? enqueue(tracer, &counter_of(tracer)->overwritten, object) : object;
}

static void log_with_snapshot(struct manager *manager, address object, address field,
                              address target)
{
    log_object(manager, object, field, target);
    scan(tracer_of((struct collector *)manager), object, load64(manager->arena, object),
         enqueue_overwritten);
}

static uint64_t count_of(const struct manager *manager, address object)
{
    const struct counter *counter = (const struct counter *)manager;
    const raw64 *words = (const raw64 *)(manager->arena->memory + object);
    uint64_t count = (words[0] & counter->count_mask) / COUNT_UNIT;
    if (!counter->count_mask)
        return words[1];
    if (~words[0] & counter->count_mask)
        return count;
    return counter->overflow == OVERFLOW_TABLE ? count + overflow_peek(&counter->table, object)
                                               : UINT64_MAX;
}

static void destroy(struct manager *manager)
{
    tally_free(&((struct counter *)manager)->tally);
    collector_destroy(manager);
}

static void complete_plan(struct counter *counter, bool has_statistics)
{
    struct plan *plan = &counter->plan;
    plan->parts |= STICKY_MARKS | (counter->timing == COALESCING ? LOGS_OBJECTS : 0);
    plan->buffers_births = !counter->born_dead && counter->timing != IMMEDIATE;
    plan->allocate = counter->born_dead ? plan->allocate : allocate_counted;
    plan->collect_all = counter->tries_deletion ? collect_with_trial_deletion : trace_for_backup;
    plan->collect_young = counter->timing == IMMEDIATE ? NULL : collect_by_counting;
    if (has_statistics)
        plan->collect_all = plan->collect_young = collect_and_tally;
}

struct manager *counter_open(struct counter *counter, const struct manager_setup *setup)
{
    struct manager *manager = &counter->collector.manager;
    complete_plan(counter, setup->statistics);
    collector_start(&counter->collector, setup, &counter->plan);
    manager->payload_offset += counter->count_mask ? 0 : WORD_BYTES;
    manager->write = counter->timing == COALESCING ? log_with_snapshot : count_write;
    manager->barrier_objects_below = UINT64_MAX;
    manager->count_of = count_of;
    manager->destroy = destroy;

    struct bump_space *buffers[] = {&counter->born, &counter->doomed, &counter->candidates,
                                    &counter->root_buffers[0], &counter->root_buffers[1]};
    for (size_t index = 0; index < G_N_ELEMENTS(buffers); index++)
        bump_start(buffers[index], &counter->collector.pool, REGION_BUFFER, 1);
    bump_start(&counter->overwritten, &counter->collector.pool, REGION_BUFFER, 2);
    region_start(&counter->table.region, &counter->collector.pool, REGION_BUFFER, 8);
    counter->roots = &counter->root_buffers[0];
    tally_start(&counter->tally, setup->statistics, setup->arena);
    return collector_open(&counter->collector);
}
