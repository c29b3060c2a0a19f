/* The operations on one object's reference count. Their tracer's context is the counting variant.
 *
 * A file that includes this header defines `timing`, as it does `plan`. */
#ifndef COLLECTORS_COUNTS_H
#define COLLECTORS_COUNTS_H

#include "collectors/counter.h"
#include "collectors/plan.h"

static const enum timing timing;

INLINE struct counter *counter_of(struct tracer tracer)
{
    return (struct counter *)tracer.collector;
}

INLINE const struct counting_variant *variant_of(struct tracer tracer)
{
    return tracer.context;
}

INLINE bool is_stored(struct tracer tracer, enum count_storage storage)
{
    return variant_of(tracer)->rules.storage == storage;
}

INLINE bool tries_deletion(struct tracer tracer)
{
    return variant_of(tracer)->rules.cycles == BY_TRIAL;
}

/* Whether the count in this header has no room to grow. */
INLINE bool is_saturated(struct tracer tracer, uint64_t header)
{
    return unlikely(!(~header & counter_of(tracer)->count_mask));
}

INLINE bool tallies(const struct counter *counter)
{
    return SIMULATED && unlikely(counter->tally.totals);
}

/* Zeroes a count that has a word of its own. */
INLINE void clear_count_word(struct tracer tracer, address object)
{
    if (is_stored(tracer, WHOLE_WORD))
        store64(tracer.arena, object + WORD_BYTES, 0);
}

INLINE void count_up_in_word(struct tracer tracer, address object)
{
    store64(tracer.arena, object + WORD_BYTES, load64(tracer.arena, object + WORD_BYTES) + 1);
}

/* Adds one to the object's count, and stores `header` as its header with that change. */
INLINE void count_up(struct tracer tracer, address object, uint64_t header)
{
    invariant(!(header & FORWARDED));
    if (is_stored(tracer, WHOLE_WORD))
        count_up_in_word(tracer, object);
    else if (!is_saturated(tracer, header))
        header += COUNT_UNIT;
    else if (is_stored(tracer, BITS_AND_TABLE))
        overflow_add(&counter_of(tracer)->table, object, 1);
    store64(tracer.arena, object, header);
}

/* Gives a count of one to an object that has had none, and stores `header` with that change. */
INLINE void start_count(struct tracer tracer, address object, uint64_t header)
{
    invariant(!(header & (FORWARDED | counter_of(tracer)->count_mask)));
    if (is_stored(tracer, WHOLE_WORD))
        store64(tracer.arena, object + WORD_BYTES, 1);
    store64(tracer.arena, object, header + (is_stored(tracer, WHOLE_WORD) ? 0 : COUNT_UNIT));
}

/* Takes one from the object's count, and returns whether that is now zero. The caller has yet to
 * store `header`, which it may have changed. */
INLINE bool count_down(struct tracer tracer, address object, uint64_t *header)
{
    struct counter *counter = counter_of(tracer);
    invariant(!(*header & FORWARDED));
    if (is_stored(tracer, WHOLE_WORD)) {
        invariant(peek64(tracer.arena, object + WORD_BYTES) > 0);
        uint64_t count = load64(tracer.arena, object + WORD_BYTES) - 1;
        store64(tracer.arena, object + WORD_BYTES, count);
        return !count;
    }
    invariant(*header & counter->count_mask);
    if (!is_saturated(tracer, *header) ||
        (is_stored(tracer, BITS_AND_TABLE) && !overflow_add(&counter->table, object, -1)))
        *header -= COUNT_UNIT;
    return !(*header & counter->count_mask);
}

INLINE bool is_referenced(struct tracer tracer, address object, uint64_t header)
{
    return is_stored(tracer, WHOLE_WORD) ? load64(tracer.arena, object + WORD_BYTES)
                                         : header & counter_of(tracer)->count_mask;
}

/* Tells the statistics where the next changes of counts come from. */
INLINE void tally_source(struct counter *counter, enum count_source source)
{
    if (tallies(counter))
        counter->tally.source = source;
}

INLINE void tally_change(struct tracer tracer, address object)
{
    if (tallies(counter_of(tracer)))
        tally_operation(&counter_of(tracer)->tally, object,
                        peek64(tracer.arena, object + WORD_BYTES));
}

/* Whether a new object may be copied as it gets its first increment. */
INLINE bool may_move_young(void)
{
    const struct space_kind *eden = plan.spaces[plan.eden].kind;
    return eden->is_evacuated || eden->defragmenting_tries;
}

/* Counts a reference to the object, which may be null, and returns where the object is now. */
INLINE address increment(struct tracer tracer, address object)
{
    if (!object)
        return object;
    count_one(tracer.arena, INCREMENT);
    if (is_stored(tracer, WHOLE_WORD) && variant_of(tracer)->rules.born == BORN_DIRTY) {
        invariant(peek64(tracer.arena, object) & COUNTED);
        count_up_in_word(tracer, object); /* the header has nothing to say */
        tally_change(tracer, object);
        return object;
    }
    uint64_t header = load64(tracer.arena, object);
    if (may_move_young() && unlikely(header & FORWARDED)) {
        object = header - FORWARDED;
        header = load64(tracer.arena, object);
    }
    if (variant_of(tracer)->rules.born != BORN_DIRTY && !(header & COUNTED))
        return variant_of(tracer)->adopt(tracer.collector, object);
    invariant(header & COUNTED);
    count_up(tracer, object, header);
    tally_change(tracer, object);
    return object;
}

/* Buffers a decrement of the object, and returns the object. */
INLINE address enqueue(struct tracer tracer, struct bump_range *decrements, address object)
{
    invariant(object);
    count_one(tracer.arena, ENQUEUE);
    push(tracer.arena, decrements, object);
    return object;
}

/* Lists an object whose count is zero, and returns the header that the caller is to store. */
INLINE uint64_t doom(struct tracer tracer, address object, uint64_t header)
{
    invariant(!(header & DOOMED));
    count_one(tracer.arena, DOOM);
    push(tracer.arena, &counter_of(tracer)->doomed, object);
    return header | DOOMED;
}

/* An object whose count fell, but not to zero, may be held up by a cycle alone. Lists it for trial
 * deletion, and returns the header that the caller is to store. */
INLINE uint64_t suspect(struct tracer tracer, address object, uint64_t header)
{
    if (!tries_deletion(tracer) || header & CANDIDATE ||
        !shape_in(tracer.collector, header)->run_count)
        return header;
    count_one(tracer.arena, TRIAL_CANDIDATE);
    push(tracer.arena, &counter_of(tracer)->candidates, object);
    return header | CANDIDATE;
}

/* Takes away a reference to the object, which may be null, and returns the object. */
INLINE address decrement(struct tracer tracer, address object)
{
    if (!object)
        return object;
    count_one(tracer.arena, DECREMENT);
    uint64_t before = load64(tracer.arena, object), header = before;
    if (!count_down(tracer, object, &header))
        header = suspect(tracer, object, header);
    else if (!(header & DOOMED))
        header = doom(tracer, object, header);
    if (!is_stored(tracer, WHOLE_WORD) || header != before)
        store64(tracer.arena, object, header);
    tally_change(tracer, object);
    return object;
}

INLINE void discard_from(unsigned index, struct collector *collector, address object,
                         uint64_t bytes)
{
    plan.spaces[index].kind->discard(collector->manager.arena, space_at(collector, index), object,
                                     bytes, timing == IMMEDIATE);
}

/* Takes the object out of the heap. Its fields are the caller's business. */
INLINE void free_object(struct collector *collector, address object, uint64_t header)
{
    const struct shape *shape = shape_in(collector, header);
    const struct space_entry *eden = &plan.spaces[plan.eden];
    count_one(collector->manager.arena, RECLAIM);
    add_survivor(collector, shape, -1);
    if (SIMULATED && timing == IMMEDIATE)
        note_reclaimed(collector->manager.mutator, shape->bytes);
    if (is_large(collector, shape))
        discard_from(plan.large, collector, object, object_bytes(collector, shape));
    else
        discard_from(eden->kind->is_young ? eden->survivors_to : plan.eden, collector, object,
                     object_bytes(collector, shape));
}

#endif
