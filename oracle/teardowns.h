/* A teardown is a stretch in which the program does little but free. What it reads of the objects
 * that it frees there, it reads in order to free them, so that is no sign that it needed them.
 *
 * Distance is counted in *turns*: accesses to another object than the one before. */
#ifndef ORACLE_TEARDOWNS_H
#define ORACLE_TEARDOWNS_H

#include "support/memory.h"

#include <stdbool.h>

enum { MOST_TURNS_BETWEEN_FREES = 64, FEWEST_TEARDOWN_FREES = 16, FREES_FOR_AN_ALLOCATION = 2 };

struct turns {
    uint64_t count;
    uint32_t object;
};

struct teardown {
    uint64_t first_turn, last_turn, frees;
    uint32_t first_clock, last_clock;
};

/* Starts as all zeroes. */
struct teardowns {
    ARRAY(struct teardown) found;
    struct teardown open;
};

static inline void count_turn(struct turns *turns, uint32_t object)
{
    turns->count += object != turns->object;
    turns->object = object;
}

static inline void close_teardown(struct teardowns *teardowns)
{
    if (teardowns->open.frees >= FEWEST_TEARDOWN_FREES)
        array_push(teardowns->found, teardowns->open);
    teardowns->open.frees = 0;
}

/* A stretch starts a few turns before its first free, on the way to that object. It ends at a long
 * gap, or at allocations that its frees no longer outnumber. */
static inline void follow_free(struct teardowns *teardowns, uint64_t turn, uint32_t clock)
{
    struct teardown *open = &teardowns->open;
    uint64_t allocations = clock - open->first_clock;
    if (turn - open->last_turn > MOST_TURNS_BETWEEN_FREES || clock - open->last_clock > 1 ||
        allocations * FREES_FOR_AN_ALLOCATION > open->frees + 1)
        close_teardown(teardowns);
    if (!open->frees)
        *open = (struct teardown){
            .first_turn = turn > MOST_TURNS_BETWEEN_FREES ? turn - MOST_TURNS_BETWEEN_FREES : 0,
            .first_clock = clock};
    open->frees++;
    open->last_turn = turn;
    open->last_clock = clock;
}

#endif
