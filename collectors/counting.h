/* Reference counting: immediate (Collins, 1960), deferred (Deutsch and Bobrow, 1976), or coalescing
 * (Levanoni and Petrank, 2001), with the treatment of new objects from Shahriyar, Blackburn and
 * Frampton (2012).
 *
 * A collection makes all increments before any decrement, and frees nothing until both are done, so
 * a count of zero is then the truth. The increments are a trace that stops at counted objects. A
 * backup trace drops all that is pending and counts from scratch.
 *
 * A real collector is built for one set of options, and tests none as it runs. So the native build,
 * which sets the prices, compiles these loops once for each set: see DEFINE_VARIANTS.
 *
 * Left out: holds on objects that span no allocation are not counted, even by the immediate kind.
 */
#ifndef COLLECTORS_COUNTING_H
#define COLLECTORS_COUNTING_H

#include "collectors/barriers/counting.h"
#include "collectors/trial_deletion.h"

enum { FREES_BEFORE_PAUSE = 256 }; /* the rest of a longer cascade counts as a pause */

/* A new object's first increment brings it, and so its fields, into the counts. Returns where the
 * object is now. */
INLINE address adopt(struct tracer tracer, address object)
{
    count_one(tracer.arena, FIRST_INCREMENT);
    if (variant_of(tracer)->rules.born == BORN_DEAD) {
        struct kept kept = keep(tracer, object);
        invariant(kept.is_first);
        object = kept.object;
        clear_count_word(tracer, object);
    } else {
        push(tracer.arena, &tracer.collector->gray, object);
    }
    count_up(tracer, object, load64(tracer.arena, object) | COUNTED | WATCHED);
    return object;
}

/* Frees the listed objects whose count is still zero, and all that dies with them. Returns false if
 * it stopped at `most` objects. */
INLINE bool free_the_doomed(struct tracer tracer, uint64_t most)
{
    struct counter *counter = counter_of(tracer);
    while (!is_empty(&counter->doomed)) {
        if (SIMULATED && !most--)
            return false;
        address object = pop(tracer.arena, &counter->doomed);
        invariant(peek64(tracer.arena, object) & DOOMED);
        uint64_t header = load64(tracer.arena, object) - DOOMED;
        if (is_referenced(tracer, object, header)) {
            store64(tracer.arena, object, suspect(tracer, object, header));
            continue;
        }
        if (tallies(counter))
            tally_death(&counter->tally, object);
        if (variant_of(tracer)->rules.born != BORN_CLEAN || header & COUNTED)
            scan(tracer, object, header, decrement);
        if (tries_deletion(tracer) && header & CANDIDATE) /* purge_candidates will free it */
            store64(tracer.arena, object, header & ~(uint64_t)COUNTED);
        else
            free_object(tracer.collector, object, header);
    }
    return true;
}

/* Freeing as it goes keeps the table short, and touches each object while it is in the cache. */
INLINE void apply_decrements(struct tracer tracer, struct bump_range *decrements,
                             enum count_source source)
{
    for (address at = decrements->region.base; at < decrements->cursor; at += WORD_BYTES) {
        tally_source(counter_of(tracer), source);
        decrement(tracer, load64(tracer.arena, at));
        if (!is_empty(&counter_of(tracer)->doomed))
            variant_of(tracer)->free_the_doomed(tracer.collector, UINT64_MAX);
    }
    bump_clear(decrements);
}

/* With statistics, the logged objects are scanned here, where their age is known. */
INLINE void tally_logged_objects(struct tracer tracer)
{
    struct counter *counter = counter_of(tracer);
    while (!is_empty(&counter->log.objects)) {
        address object = pop(tracer.arena, &counter->log.objects);
        tally_source(counter,
                     tally_is_new(&counter->tally, object) ? NEW_INCREMENTS : OLD_INCREMENTS);
        scan(tracer, object, load64(tracer.arena, object), increment);
    }
}

/* Counts the holds that the program has taken and let go since the last call. */
INLINE void count_roots_at_once(struct tracer tracer)
{
    struct manager *manager = &tracer.collector->manager;
    count_one(tracer.arena, COUNT_POLL);
    for (uint32_t slot; (slot = manager->mutator->next_held(manager->mutator));) {
        count_one(tracer.arena, COUNT_ROOT);
        increment(tracer, reference_to(manager, slot));
    }
    for (uint32_t slot; (slot = manager->mutator->next_let_go(manager->mutator));)
        decrement(tracer, reference_to(manager, slot));
}

/* A root's increment lasts until the next collection. */
INLINE address increment_root(struct tracer tracer, address object)
{
    tally_source(counter_of(tracer), ROOT_INCREMENTS);
    return enqueue(tracer, counter_of(tracer)->roots, increment(tracer, object));
}

INLINE void apply_deferred_changes(struct tracer tracer)
{
    struct counter *counter = counter_of(tracer);
    struct bump_range *old_roots = counter->roots;
    counter->roots = &counter->root_buffers[old_roots == &counter->root_buffers[0]];
    invariant(is_empty(counter->roots));
    if (tallies(counter))
        tally_logged_objects(tracer);
    trace_with(tracer, increment_root, increment);

    struct bump_range *buffers[] = {&counter->born, &counter->overwritten, old_roots};
    const enum count_source sources[] = {BIRTH_DECREMENTS, OVERWRITE_DECREMENTS, ROOT_DECREMENTS};
    for (size_t index = 0; index < G_N_ELEMENTS(buffers); index++)
        apply_decrements(tracer, buffers[index], sources[index]);
}

/* Brings every count up to date, and frees all whose count is zero. */
INLINE void settle_counts(struct tracer tracer)
{
    if (timing == IMMEDIATE)
        count_roots_at_once(tracer);
    else
        apply_deferred_changes(tracer);
    variant_of(tracer)->free_the_doomed(tracer.collector, UINT64_MAX);
    if (tries_deletion(tracer))
        purge_candidates(tracer);
}

/* The visitor of a backup trace: the first visit zeroes an object's count, and each adds one. */
INLINE address recount(struct tracer tracer, address object)
{
    struct counter *counter = counter_of(tracer);
    if (!object)
        return object;
    count_one(tracer.arena, RECOUNT);
    struct kept kept = keep(tracer, object);
    uint64_t header = load64(tracer.arena, kept.object);
    if (kept.is_first) {
        if (tallies(counter))
            tally_survivor(&counter->tally, object, shape_in(tracer.collector, header)->bytes);
        bool keeps_bits = is_stored(tracer, WHOLE_WORD) ||
                          (is_stored(tracer, BITS_STUCK) && is_saturated(tracer, header));
        header = (header & ~(DOOMED | (keeps_bits ? 0 : counter->count_mask))) | COUNTED | WATCHED;
        clear_count_word(tracer, kept.object);
    }
    count_up(tracer, kept.object, header);
    return kept.object;
}

INLINE address recount_root(struct tracer tracer, address object)
{
    object = recount(tracer, object);
    return timing == IMMEDIATE ? object : enqueue(tracer, counter_of(tracer)->roots, object);
}

INLINE void trace_for_backup(struct tracer tracer)
{
    if (timing == IMMEDIATE)
        count_roots_at_once(tracer); /* so that no change from before the trace comes after it */
    counter_drop_pending(counter_of(tracer));
    prepare_all(tracer.collector);
    trace_with(tracer, recount_root, recount);
    finish_collection(tracer.collector);
}

INLINE void start_counting_collection(struct collector *collector, const char *kind)
{
    collector->kind = kind;
    prepare_young(collector);
    ((struct counter *)collector)->variant.settle_counts(collector);
}

INLINE void finish_counting_collection(struct collector *collector)
{
    invariant(is_empty(&((struct counter *)collector)->doomed));
    bump_clear(&((struct counter *)collector)->doomed);
    finish_collection(collector);
}

/* Frees all garbage, by a backup trace or by counting and trial deletion. */
INLINE void collect_cycles(struct tracer tracer)
{
    if (!tries_deletion(tracer)) {
        trace_for_backup(tracer);
        return;
    }
    start_counting_collection(tracer.collector, "cycles");
    delete_cycles(tracer);
    finish_counting_collection(tracer.collector);
}

/* For a plan's `collect_young`. With statistics, a trace follows to show what counting left. */
static inline void collect_by_counting(struct collector *collector)
{
    struct counter *counter = (struct counter *)collector;
    start_counting_collection(collector, "counting");
    finish_counting_collection(collector);
    if (tallies(counter)) {
        uint64_t left = collector->survivors.objects;
        counter->variant.collect_cycles(collector);
        tally_collection(&counter->tally, left - collector->survivors.objects);
    }
}

/* For a plan's `collect_all`. */
static inline void collect_with_cycles(struct collector *collector)
{
    struct counter *counter = (struct counter *)collector;
    (tallies(counter) ? collect_by_counting : counter->variant.collect_cycles)(collector);
}

/* For immediate counting, before each allocation: counts the roots, and frees what has died. */
INLINE void settle_at_once(struct tracer tracer)
{
    struct mutator *mutator = tracer.collector->manager.mutator;
    count_roots_at_once(tracer);
    if (variant_of(tracer)->free_the_doomed(tracer.collector, FREES_BEFORE_PAUSE))
        return;
    mutator->pause(mutator);
    variant_of(tracer)->free_the_doomed(tracer.collector, UINT64_MAX);
    mutator->resume(mutator, NULL);
}

INLINE address allocate_and_retain(unsigned index, struct tracer tracer, const struct shape *shape,
                                   uint64_t identity)
{
    const struct space_kind *kind = plan.spaces[index].kind;
    address object = allocate_in(index, tracer.collector, shape, identity);
    invariant(kind->retain);
    if (kind->retain)
        kind->retain(tracer.arena, space_at(tracer.collector, index), object);
    return object;
}

/* Allocates an object that is in the heap from birth. One that is born dead needs none of this. */
INLINE address allocate_counted(struct tracer tracer, const struct shape *shape, uint64_t identity)
{
    bool is_dirty = variant_of(tracer)->rules.born == BORN_DIRTY;
    if (timing == IMMEDIATE)
        settle_at_once(tracer);
    address object = is_large(tracer.collector, shape)
                         ? allocate_and_retain(plan.large, tracer, shape, identity)
                         : allocate_and_retain(plan.eden, tracer, shape, identity);
    count_one(tracer.arena, COUNT_BIRTH);
    add_survivor(tracer.collector, shape, 1);

    uint64_t header = identity | (is_dirty ? COUNTED : 0);
    if (timing != COALESCING) {
        clear_count_word(tracer, object);
        store64(tracer.arena, object, doom(tracer, object, header));
        return object;
    }
    struct counter *counter = counter_of(tracer);
    /* The count of one, which the first collection takes back, finds it if it dies young. */
    start_count(tracer, enqueue(tracer, &counter->born, object), header);
    if (is_dirty)
        push(tracer.arena, &counter->log.objects, object);
    if (tallies(counter))
        tally_birth(&counter->tally, object, shape->bytes);
    return object;
}

/* Natively `variant` is a constant, so every test of its rules is decided by the compiler. */
INLINE struct tracer tracer_for(const struct counting_variant *variant, void *collector)
{
    struct tracer tracer = tracer_of(collector);
    tracer.context = SIMULATED ? &counter_of(tracer)->variant : variant;
    return tracer;
}

#define COMPILE_VARIANT(name, ...)                                                                 \
    static const struct counting_variant name;                                                     \
    static address allocate_##name(struct manager *manager, const struct shape *shape,             \
                                   uint64_t identity)                                              \
    {                                                                                              \
        return allocate_counted(tracer_for(&(name), manager), shape, identity);                    \
    }                                                                                              \
    DEFINE_WRITE_LOOP(write_##name, tracer_for(&(name), collector))                                \
    static OUT_OF_LINE address adopt_##name(struct collector *collector, address object)           \
    {                                                                                              \
        return adopt(tracer_for(&(name), collector), object);                                      \
    }                                                                                              \
    static OUT_OF_LINE bool free_##name(struct collector *collector, uint64_t most)                \
    {                                                                                              \
        return free_the_doomed(tracer_for(&(name), collector), most);                              \
    }                                                                                              \
    static void settle_##name(struct collector *collector)                                         \
    {                                                                                              \
        settle_counts(tracer_for(&(name), collector));                                             \
    }                                                                                              \
    static void cycles_##name(struct collector *collector)                                         \
    {                                                                                              \
        collect_cycles(tracer_for(&(name), collector));                                            \
    }                                                                                              \
    static const struct counting_variant name = {{__VA_ARGS__}, allocate_##name, write_##name,     \
                                                 adopt_##name,  free_##name,     settle_##name,    \
                                                 cycles_##name};

/* Lists of rules, for DEFINE_VARIANTS: all that collect cycles by tracing, and all that work. */
#define TRACING_VARIANTS(X, born)                                                                  \
    X(WHOLE_WORD, born, BY_TRACING)                                                                \
    X(BITS_AND_TABLE, born, BY_TRACING)                                                            \
    X(BITS_STUCK, born, BY_TRACING) X(BITS_RESTORED, born, BY_TRACING)
#define ALL_VARIANTS(X, born)                                                                      \
    TRACING_VARIANTS(X, born) X(WHOLE_WORD, born, BY_TRIAL) X(BITS_AND_TABLE, born, BY_TRIAL)

#ifdef NATIVE_POINTER_BYTES
#define COMPILE_FOR_RULES(storage, born, cycles)                                                   \
    COMPILE_VARIANT(storage##_##born##_##cycles, storage, born, cycles)
#define VARIANT_FOR_RULES(storage, born, cycles) &storage##_##born##_##cycles,
#define COMPILE_VARIANTS(RULES) RULES(COMPILE_FOR_RULES)
#define LIST_VARIANTS(RULES) RULES(VARIANT_FOR_RULES)
#else
#define COMPILE_VARIANTS(RULES) COMPILE_VARIANT(any_rules, 0)
#define LIST_VARIANTS(RULES) &any_rules,
#endif

/* Compiles the loops for each set of rules that the plan's options allow, and defines
 * `start_counter` for its `start`. The simulator is not priced, so one variant serves it for all.
 */
#define DEFINE_VARIANTS(RULES)                                                                     \
    COMPILE_VARIANTS(RULES)                                                                        \
    static void start_counter(struct collector *collector, const struct manager_setup *setup)      \
    {                                                                                              \
        static const struct counting_variant *const variants[] = {LIST_VARIANTS(RULES) NULL};      \
        counter_start((struct counter *)collector, setup, timing, variants);                       \
    }

/* The fields that every counting plan has alike. The allocator is for objects that are born dead;
 * `start_counter` installs the variant's for the others. */
#define COUNTING_PLAN                                                                              \
    .trigger = collect_when_full, .allocate = allocate_by_size,                                    \
    .collect_all = collect_with_cycles, .start = start_counter, .conflict = counting_conflict

#endif
