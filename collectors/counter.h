/* What the reference-counting collectors are made of, and the counts themselves.
 *
 * Just after a collection, an object's count is the number of roots and of fields of objects in the
 * heap that point to it, unless it has stuck at the largest that its bits hold. An object is in the
 * heap while its mark is set, or its lines count it; to free it is to undo that. */
#ifndef COLLECTORS_COUNTER_H
#define COLLECTORS_COUNTER_H

#include "collectors/count_statistics.h"
#include "collectors/overflow_table.h"
#include "collectors/tracer.h"

enum timing {
    IMMEDIATE, /* every write and every root is counted as it happens */
    DEFERRED,  /* writes are; roots only at collections */
    COALESCING /* an object's fields are counted out at its first write, and in at the collection */
};

enum overflow { OVERFLOW_TABLE, OVERFLOW_STUCK, OVERFLOW_RESTORED };

struct counter {
    struct collector collector;
    struct plan plan;
    enum timing timing;
    uint64_t count_mask; /* of the header; 0 if the count is the word after it */
    enum overflow overflow;
    bool born_clean; /* a new object's fields are not counted unless it gets an increment */
    bool born_dead;  /* nor is it in the heap until then */
    bool tries_deletion;

    struct bump_range overwritten, born, *roots; /* decrements for the next collection */
    struct bump_range root_buffers[2];
    struct bump_range doomed;     /* objects whose count has been zero, and may be still */
    struct bump_range candidates; /* objects whose count has fallen, but not to zero */
    struct overflow_table table;
    struct tally tally;
};

INLINE struct counter *counter_of(struct tracer tracer)
{
    return (struct counter *)tracer.collector;
}

INLINE bool tallies(const struct counter *counter)
{
    return SIMULATED && unlikely(counter->tally.totals);
}

/* `header` is what the object's header is to be, apart from the count. */
INLINE void count_up(struct tracer tracer, address object, uint64_t header)
{
    struct counter *counter = counter_of(tracer);
    if (!counter->count_mask)
        store64(tracer.arena, object + WORD_BYTES, load64(tracer.arena, object + WORD_BYTES) + 1);
    else if (likely(~header & counter->count_mask))
        header += COUNT_UNIT;
    else if (counter->overflow == OVERFLOW_TABLE)
        overflow_add(&counter->table, object, 1);
    store64(tracer.arena, object, header);
}

/* Updates `header` too, and leaves it for the caller to store. Returns whether it is now zero. */
INLINE bool count_down(struct tracer tracer, address object, uint64_t *header)
{
    struct counter *counter = counter_of(tracer);
    if (!counter->count_mask) {
        uint64_t count = load64(tracer.arena, object + WORD_BYTES) - 1;
        store64(tracer.arena, object + WORD_BYTES, count);
        return !count;
    }
    if (likely(~*header & counter->count_mask) ||
        (counter->overflow == OVERFLOW_TABLE && !overflow_add(&counter->table, object, -1)))
        *header -= COUNT_UNIT;
    return !(*header & counter->count_mask);
}

INLINE bool is_referenced(struct tracer tracer, address object, uint64_t header)
{
    uint64_t mask = counter_of(tracer)->count_mask;
    return mask ? header & mask : load64(tracer.arena, object + WORD_BYTES);
}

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

/* A new object's first increment brings it, and so its fields, into the counts. */
address adopt(struct collector *collector, address object);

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

INLINE address enqueue(struct tracer tracer, struct bump_range *decrements, address object)
{
    count_one(tracer.arena, ENQUEUE);
    push(tracer.arena, decrements, object);
    return object;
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

/* Takes the object out of the heap. Its fields are the caller's business. */
void counter_free_object(struct counter *counter, address object, uint64_t header);

/* Fills in the plan and the barrier of a counter whose choices are made, and opens it. The plan's
 * parts name its spaces. */
struct manager *counter_open(struct counter *counter, const struct manager_setup *setup);

/* Sets the plan's collections. */
void plan_counting(struct counter *counter, bool has_statistics);

/* For immediate counting, before each allocation: counts the roots, and frees what has died. */
void settle_at_once(struct counter *counter);

/* Frees the candidates that counting has found dead, which had to wait for this. */
void purge_candidates(struct counter *counter);

/* Frees the garbage cycles that the candidates lead to. No increment or decrement is pending. */
void delete_cycles(struct counter *counter);

#endif
