/* Tells, on a second pass over a trace, which uses are needs: all but those of a teardown, of the
 * objects that it frees. */
#ifndef ORACLE_NEEDS_H
#define ORACLE_NEEDS_H

#include "oracle/history.h"

/* The pass counts its accesses in `turns`. */
struct need_judge {
    const struct history *history;
    struct turns turns;
    struct teardown teardown; /* the one under way, or the next */
    size_t teardowns_seen;
};

struct need_judge need_judge_start(const struct history *history);

/* The slow part of is_need. */
bool is_torn_down(struct need_judge *judge, uint32_t object, uint32_t clock);

static inline bool is_need(struct need_judge *judge, uint32_t object, uint32_t clock)
{
    return judge->turns.count < judge->teardown.first_turn || !is_torn_down(judge, object, clock);
}

#endif
