/* G1's remembered sets, and the refinement that moves dirty cards into them beside the program. An
 * entry stays when its card's region is freed, so it may name a card that points nowhere.
 *
 * Left out: the real sets' three forms, of which the coarsest names whole regions; the cache of hot
 * cards; and refinement by the program's own threads, when the queue grows too fast. */
#include "collectors/hotspot/g1.h"

enum { SLOT_BYTES = sizeof(uint32_t), FIRST_SLOTS = PAGE_BYTES / SLOT_BYTES };

void set_cards(struct g1 *g1, const struct g1_region *region, enum card_state state)
{
    fill_cards(g1->collector.manager.arena, &g1->cards, region->bottom,
               region->bottom + g1_region_bytes(g1), state);
}

/* Cards are numbered from 1. */
static address card_at(const struct g1 *g1, uint32_t number)
{
    return g1->pages.base + (uint64_t)(number - 1) * CARD_BYTES;
}

INLINE void insert(struct arena *arena, struct card_set *set, uint32_t number)
{
    count_one(arena, CARD_REMEMBER);
    for (uint64_t slot = number * UINT64_C(0x9e3779b97f4a7c15) >> 32;; slot++) {
        address entry = set->table + (slot & (set->slots - 1)) * SLOT_BYTES;
        uint32_t present = load32(arena, entry);
        if (!present) {
            store32(arena, entry, number);
            set->count++;
        }
        if (!present || present == number)
            return;
    }
}

static void release_set(struct g1 *g1, struct card_set set)
{
    if (set.table)
        pages_release(&g1->set_pages, set.table, set.slots / FIRST_SLOTS);
}

static OUT_OF_LINE void double_set(struct g1 *g1, struct card_set *set)
{
    struct arena *arena = g1->collector.manager.arena;
    struct card_set old = *set;
    uint64_t slots = MAX(2 * old.slots, FIRST_SLOTS);
    *set = (struct card_set){pages_acquire(&g1->set_pages, slots / FIRST_SLOTS, 1), 0, slots};
    zero_words(arena, set->table, slots * SLOT_BYTES);
    count_many(arena, CARD_MERGE, old.slots);
    for (uint64_t slot = 0; slot < old.slots; slot++) {
        uint32_t number = load32(arena, old.table + slot * SLOT_BYTES);
        if (number)
            insert(arena, set, number);
    }
    release_set(g1, old);
}

void remember_card(struct g1 *g1, struct g1_region *target, address field)
{
    struct card_set *set = &target->remembered;
    if (2 * set->count >= set->slots)
        double_set(g1, set);
    insert(g1->collector.manager.arena, set, (field - g1->pages.base) / CARD_BYTES + 1);
}

void forget_cards(struct g1 *g1, struct g1_region *region)
{
    release_set(g1, region->remembered);
    region->remembered = (struct card_set){};
}

void merge_cards(struct g1 *g1, struct g1_region *region)
{
    struct arena *arena = g1->collector.manager.arena;
    const struct card_set *set = &region->remembered;
    count_many(arena, CARD_MERGE, set->slots);
    for (uint64_t slot = 0; slot < set->slots; slot++) {
        uint32_t number = load32(arena, set->table + slot * SLOT_BYTES);
        if (!number || card_at(g1, number) >= region_of(g1, card_at(g1, number))->scan_top)
            continue;
        dirty_card(arena, &g1->cards, card_at(g1, number));
        region_of(g1, card_at(g1, number))->has_dirty_cards = true;
    }
    forget_cards(g1, region);
}

static uint64_t refine_one(struct collector *collector)
{
    struct g1 *g1 = (struct g1 *)collector;
    struct tracer tracer = tracer_of(collector);
    if (g1->dirty_cards.cursor - g1->next_cards <= g1->tolerated_cards * WORD_BYTES)
        return 0;
    address card = load64(tracer.arena, g1->next_cards);
    g1->next_cards += WORD_BYTES;
    const struct g1_region *region = region_of(g1, card);
    if (region->kind >= OLD_REGION && card < region->top) {
        count_one(tracer.arena, CARD_SCAN);
        store8(tracer.arena, card_of(&g1->cards, card), CLEAN_CARD);
        visit_card(tracer, card, region->top, remember_field);
    }
    return CARD_BYTES;
}

/* The real queue is a list of buffers, so nothing has to move up in it. */
BOOKKEEPING void drop_refined(struct g1 *g1)
{
    struct bump_range *queue = &g1->dirty_cards;
    char *memory = g1->collector.manager.arena->memory;
    memmove(memory + queue->region.base, memory + g1->next_cards, queue->cursor - g1->next_cards);
    queue->cursor -= g1->next_cards - queue->region.base;
}

void refine_cards(struct g1 *g1)
{
    if (bump_used_bytes(&g1->dirty_cards) / WORD_BYTES < g1->tolerated_cards + CARDS_IN_BUFFER)
        return;
    g1->next_cards = g1->dirty_cards.region.base;
    work_on(&g1->refiners, &(struct job){refine_one}, UINT64_MAX);
    drop_refined(g1);
}
