/* A table that leads from a card to the object, or gap, that covers its start. It has four bytes
 * for each card of the arena: the words back to that. */
#ifndef COLLECTORS_SPACES_STARTS_H
#define COLLECTORS_SPACES_STARTS_H

#include "collectors/spaces/card_size.h"
#include "sim/interface/arena.h"

/* Records the object, or gap, for each card that starts inside it. */
INLINE void note_start(struct arena *arena, address table, address object, uint64_t bytes)
{
    for (address card = align_up(object, CARD_BYTES); card < object + bytes; card += CARD_BYTES) {
        count_one(arena, CARD_START);
        store32(arena, table + card / CARD_BYTES * sizeof(uint32_t), (card - object) / WORD_BYTES);
    }
}

INLINE address find_start(struct arena *arena, address table, address card)
{
    return card -
           (uint64_t)load32(arena, table + card / CARD_BYTES * sizeof(uint32_t)) * WORD_BYTES;
}

#endif
