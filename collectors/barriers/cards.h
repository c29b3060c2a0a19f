/* The card barrier. Every pointer write dirties the byte of a table that stands for the CARD_BYTES
 * around its field, with no test. */
#ifndef COLLECTORS_BARRIERS_CARDS_H
#define COLLECTORS_BARRIERS_CARDS_H

#include "collectors/spaces/card_size.h"
#include "collectors/tracer.h"

enum {
    CARD_WORD_SPAN = WORD_BYTES * CARD_BYTES /* what a word of the table stands for */
};

struct card_table {
    address base;
};

static inline void cards_start(struct collector *collector, void *state)
{
    ((struct card_table *)state)->base = arena_carve(collector->manager.arena, 1);
}

INLINE address card_of(const struct card_table *table, address at)
{
    return table->base + at / CARD_BYTES;
}

INLINE void dirty_card(struct arena *arena, const struct card_table *table, address field)
{
    store8(arena, card_of(table, field), 1);
}

INLINE void mark_card(struct tracer tracer, void *state, struct write write)
{
    count_one(tracer.arena, CARD_MARK);
    dirty_card(tracer.arena, state, write.field);
}

/* Gives each card of [start, end) the value: 0 for clean, and 1 for dirty. */
INLINE void fill_cards(struct arena *arena, const struct card_table *table, address start,
                       address end, uint8_t value)
{
    invariant(start % CARD_WORD_SPAN == 0);
    for (; start < end; start += CARD_WORD_SPAN) {
        count_one(arena, CARD_WORD);
        store64(arena, card_of(table, start), UINT64_MAX / UINT8_MAX * value);
    }
}

/* Cleans each dirty card of [start, end), and then has `scan_card` visit the fields on it.
 * Returns their number. */
INLINE uint64_t scan_dirty_cards(struct collector *collector, const struct card_table *table,
                                 address start, address end,
                                 void (*scan_card)(struct collector *collector, address start))
{
    struct arena *arena = collector->manager.arena;
    uint64_t count = 0;
    invariant(start % CARD_WORD_SPAN == 0);
    for (; start < end; start += CARD_WORD_SPAN) {
        count_one(arena, CARD_WORD);
        uint64_t cards = load64(arena, card_of(table, start));
        for (address card = start; cards && card < end; cards >>= 8, card += CARD_BYTES) {
            if (cards & 0xff) {
                count_one(arena, CARD_SCAN);
                note_remembered(collector);
                store8(arena, card_of(table, card), 0);
                scan_card(collector, card);
                count++;
            }
        }
    }
    return count;
}

static const struct barrier_kind card_barrier = {.start = cards_start, .fast_path = mark_card};

#endif
