/* Synchronous trial deletion (Bacon and Rajan, 2001), with stacks in place of recursion.
 *
 * A garbage cycle is reachable from an object whose count fell without reaching zero. Take away the
 * counts that are due to pointers among all that those candidates reach. What still has a count is
 * held from outside, and gets its pointers counted again; the rest is garbage. */
#ifndef COLLECTORS_TRIAL_DELETION_H
#define COLLECTORS_TRIAL_DELETION_H

#include "collectors/counts.h"

enum { BLACK = 0, GRAY = COLOUR_UNIT };

/* Puts an object on trial. The table of zero counts is empty during a trial, so it serves to list
 * those objects. */
INLINE void turn_gray(struct tracer tracer, address object, uint64_t header)
{
    store64(tracer.arena, object, coloured(header, GRAY));
    if (!(header & GRAY)) {
        push(tracer.arena, &tracer.collector->gray, object);
        push(tracer.arena, &counter_of(tracer)->doomed, object);
    }
}

INLINE address take_away(struct tracer tracer, address object)
{
    if (object) {
        count_one(tracer.arena, TRIAL_EDGE);
        uint64_t header = load64(tracer.arena, object);
        count_down(tracer, object, &header);
        turn_gray(tracer, object, header);
    }
    return object;
}

INLINE address give_back(struct tracer tracer, address object)
{
    if (object) {
        count_one(tracer.arena, TRIAL_EDGE);
        uint64_t header = load64(tracer.arena, object);
        count_up(tracer, object, coloured(header, BLACK));
        if (header & GRAY)
            push(tracer.arena, &tracer.collector->gray, object);
    }
    return object;
}

/* Frees the candidates that counting has found dead, which could not be freed while listed. */
INLINE void purge_candidates(struct tracer tracer)
{
    struct arena *arena = tracer.arena;
    struct bump_range *candidates = &counter_of(tracer)->candidates;
    address kept = candidates->region.base;
    for (address at = kept; at < candidates->cursor; at += WORD_BYTES) {
        count_one(arena, TRIAL_PURGE);
        address object = load64(arena, at);
        uint64_t header = load64(arena, object);
        invariant(header & CANDIDATE);
        if (header & COUNTED) {
            store64(arena, kept, object);
            kept += WORD_BYTES;
        } else {
            free_object(tracer.collector, object, header);
        }
    }
    bump_cut(candidates, kept);
}

INLINE void subtract_inner_pointers(struct tracer tracer)
{
    struct bump_range *candidates = &counter_of(tracer)->candidates;
    while (!is_empty(candidates)) {
        address object = pop(tracer.arena, candidates);
        turn_gray(tracer, object, load64(tracer.arena, object) & ~(uint64_t)CANDIDATE);
        drain(tracer, take_away);
    }
    bump_clear(candidates);
}

INLINE void restore_what_is_held(struct tracer tracer)
{
    const struct bump_range *reached = &counter_of(tracer)->doomed;
    for (address at = reached->region.base; at < reached->cursor; at += WORD_BYTES) {
        count_one(tracer.arena, TRIAL_OBJECT);
        address object = load64(tracer.arena, at);
        uint64_t header = load64(tracer.arena, object);
        if (header & GRAY && is_referenced(tracer, object, header)) {
            store64(tracer.arena, object, coloured(header, BLACK));
            push(tracer.arena, &tracer.collector->gray, object);
            drain(tracer, give_back);
        }
    }
}

/* Frees the garbage cycles that the candidates lead to. No increment or decrement is pending. */
INLINE void delete_cycles(struct tracer tracer)
{
    struct counter *counter = counter_of(tracer);
    invariant(is_empty(&counter->doomed) && is_empty(&counter->overwritten));
    subtract_inner_pointers(tracer);
    restore_what_is_held(tracer);
    while (!is_empty(&counter->doomed)) {
        address object = pop(tracer.arena, &counter->doomed);
        uint64_t header = load64(tracer.arena, object);
        if (header & GRAY)
            free_object(tracer.collector, object, header);
    }
}

#endif
