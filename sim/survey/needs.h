/* Tells which uses of an object are needs. A teardown is a stretch in which the program does little
 * but free. What it reads of the objects that it frees there, it reads in order to free them.
 *
 * A stretch is known for a teardown only some frees after it starts, so each object remembers its
 * last use before the stretch. Distance is counted in *turns*: accesses to another object than the
 * one before. */
#ifndef SIM_SURVEY_NEEDS_H
#define SIM_SURVEY_NEEDS_H

#include "sim/survey/lives.h"

enum { LONGEST_GAP_IN_TURNS = 64, SHORTEST_TEARDOWN = 16, FREES_TO_AN_ALLOCATION = 2 };

struct stretch {
    uint64_t number; /* from 1 */
    uint64_t first_turn, last_turn;
    uint64_t frees; /* 0 once it is over */
    uint32_t first_clock, last_clock;
};

struct uses {
    struct instant last, previous; /* the last two clocks with a use; at first both the birth */
    uint64_t first_turn;           /* of the uses at the last clock */
    uint64_t stretch;              /* the one for which `before_stretch` was noted */
    struct instant before_stretch;
};

static inline bool is_last_use_in(const struct uses *uses, const struct stretch *stretch)
{
    return stretch->frees && uses->last.clock >= stretch->first_clock &&
           uses->first_turn >= stretch->first_turn;
}

/* The object's last need, should the stretch free it and prove to be a teardown. */
static inline struct instant last_use_before(const struct uses *uses, const struct stretch *stretch)
{
    if (!is_last_use_in(uses, stretch))
        return uses->last;
    return uses->stretch == stretch->number ? uses->before_stretch : uses->previous;
}

static inline void note_use(struct uses *uses, const struct stretch *stretch, struct instant now,
                            uint64_t turn)
{
    if (uses->last.clock == now.clock)
        return;
    if (is_last_use_in(uses, stretch)) {
        uses->before_stretch = last_use_before(uses, stretch);
        uses->stretch = stretch->number;
    }
    uses->previous = uses->last;
    uses->last = now;
    uses->first_turn = turn;
}

/* A stretch ends at a long gap, or at allocations that its frees no longer outnumber. */
static inline bool is_over(const struct stretch *stretch, uint64_t turn, uint32_t clock)
{
    uint64_t allocations = clock - stretch->first_clock;
    return turn - stretch->last_turn > LONGEST_GAP_IN_TURNS || clock - stretch->last_clock > 1 ||
           allocations * FREES_TO_AN_ALLOCATION > stretch->frees + 1;
}

/* A new stretch starts a few turns before its first free, on the way to that object. */
static inline void add_free(struct stretch *stretch, uint64_t turn, uint32_t clock)
{
    if (!stretch->frees)
        *stretch = (struct stretch){.number = stretch->number + 1,
                                    .first_turn = turn - MIN(turn, LONGEST_GAP_IN_TURNS),
                                    .first_clock = clock};
    stretch->frees++;
    stretch->last_turn = turn;
    stretch->last_clock = clock;
}

#endif
