#include "collectors/overflow_table.h"

#include <glib.h>

struct entry {
    address object;
    uint64_t excess;
};

static uint64_t capacity(const struct overflow_table *table)
{
    return table->region.used_pages * PAGE_BYTES / sizeof(struct entry);
}

/* The object's entry, or the empty one that it would take. */
static struct entry *find(const struct overflow_table *table, address object, bool charges)
{
    struct arena *arena = table->region.pool->arena;
    invariant(object && table->entries < capacity(table));
    for (uint64_t index = object * UINT64_C(0x9e3779b97f4a7c15) >> 32;; index++) {
        address at = table->region.base + (index & (capacity(table) - 1)) * sizeof(struct entry);
        struct entry *entry = (struct entry *)(arena->memory + at);
        if (charges) {
            count_one(arena, OVERFLOW);
            touch(arena, at);
        }
        if (!entry->object || entry->object == object)
            return entry;
    }
}

/* Drops the entries with no excess, and resizes the table to be at most a quarter full. */
static void rebuild(struct overflow_table *table)
{
    struct arena *arena = table->region.pool->arena;
    const struct entry *entries = (struct entry *)(arena->memory + table->region.base);
    struct entry *kept = g_new(struct entry, table->entries + 1);
    table->entries = 0;
    for (uint64_t index = 0; index < capacity(table); index++)
        if (entries[index].excess)
            kept[table->entries++] = entries[index];

    uint64_t pages = UINT64_C(1) << g_bit_storage(4 * table->entries * sizeof *kept / PAGE_BYTES) >>
                     !table->entries;
    region_resize(&table->region, pages);
    zero_words(arena, table->region.base, pages * PAGE_BYTES);
    for (uint64_t index = 0; index < table->entries; index++)
        *find(table, kept[index].object, true) = kept[index];
    g_free(kept);
}

bool overflow_add(struct overflow_table *table, address object, int change)
{
    if (2 * table->entries >= capacity(table))
        rebuild(table);
    struct entry *entry = find(table, object, true);
    if (change < 0 && !entry->excess)
        return false;
    table->entries += !entry->object;
    *entry = (struct entry){object, entry->excess + change};
    return true;
}

void overflow_clear(struct overflow_table *table)
{
    region_resize(&table->region, 0);
    table->entries = 0;
}

uint64_t overflow_peek(const struct overflow_table *table, address object)
{
    return table->entries ? find(table, object, false)->excess : 0;
}
