/* The part of a write barrier that is inlined at each pointer write. It has a file to itself so
 * that calibration can tell it from the replay loop around it. */
#ifndef SIM_INTERFACE_BARRIER_H
#define SIM_INTERFACE_BARRIER_H

#include "sim/interface/header.h"

INLINE bool barrier_applies(const struct manager *manager, address object, address target)
{
    return object < manager->barrier_objects_below && target >= manager->barrier_targets_from;
}

INLINE bool is_watched(struct arena *arena, address object)
{
    touch(arena, object);
    return *(raw64 *)(arena->memory + object) & WATCHED;
}

enum { CARD_SHIFT = 9, CARD_BYTES = 1 << CARD_SHIFT };

INLINE void dirty_card(struct arena *arena, address cards, address field)
{
    address card = cards + (field >> CARD_SHIFT);
    touch(arena, card);
    arena->memory[card] = 1;
}

#endif
