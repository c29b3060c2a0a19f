/* Hands out slots. The one freed last is reused first, so a loop in the program repeats on the
 * tape. */
#ifndef SIM_TAPE_SLOTS_H
#define SIM_TAPE_SLOTS_H

#include "sim/tape/format.h"

/* Starts as all zeroes. Runs of slots come in powers of two. */
struct slots {
    ARRAY(uint32_t) unused[32];
    uint32_t highest;
};

static inline unsigned slot_order(uint32_t windows)
{
    return windows == 1 ? 0 : 32 - __builtin_clz(windows - 1);
}

static inline bool slots_can_reuse(const struct slots *slots, uint32_t windows)
{
    return slots->unused[slot_order(windows)].count;
}

/* The first of the object's slots, or 0 if there are too few left. */
static inline uint32_t slots_take(struct slots *slots, uint32_t windows)
{
    unsigned order = slot_order(windows);
    if (slots->unused[order].count)
        return slots->unused[order].items[--slots->unused[order].count];
    uint32_t slot = slots->highest + 1;
    slots->highest += 1U << order;
    return slots->highest >> SLOT_BITS ? 0 : slot;
}

static inline void slots_return(struct slots *slots, uint32_t slot, uint32_t windows)
{
    unsigned order = slot_order(windows);
    array_push(slots->unused[order], slot);
}

static inline void slots_free(struct slots *slots)
{
    for (unsigned order = 0; order < 32; order++)
        array_free(slots->unused[order]);
}

#endif
