/* A table with an item for each object that is still of interest, found by the object's birth
 * number. The items lie side by side in order of birth, so objects born together stay together, and
 * memory follows those that are kept. An item's index is the number of kept objects born before it,
 * which a bitmap gives in one load. */
#ifndef SUPPORT_BIRTH_TABLE_H
#define SUPPORT_BIRTH_TABLE_H

#include "support/memory.h"

enum { GROUP_BIRTHS = 32 };

struct birth_group {
    uint32_t kept; /* a bit an object */
    uint32_t first_index;
};

/* Starts as all zeroes. The first object is number 0. */
struct birth_table {
    ARRAY(struct birth_group) groups;
    ARRAY(char) items;
    ARRAY(uint32_t) occupied; /* the groups that have items, ascending */
    uint32_t births, count;
};

static inline uint32_t count_bits(uint32_t bits)
{
#ifdef __x86_64__ /* where the compiler would otherwise call a function */
    __asm__("popcnt %0, %0" : "+r"(bits) : : "cc");
    return bits;
#else
    return __builtin_popcount(bits);
#endif
}

static inline bool birth_table_has(const struct birth_table *table, uint32_t object)
{
    return object < table->births &&
           table->groups.items[object / GROUP_BIRTHS].kept >> object % GROUP_BIRTHS & 1;
}

/* For an object that the table has. It lasts until the next birth_table_filter. */
static inline uint32_t birth_table_index(const struct birth_table *table, uint32_t object)
{
    struct birth_group group = table->groups.items[object / GROUP_BIRTHS];
    return group.first_index + count_bits(group.kept & ((1U << object % GROUP_BIRTHS) - 1));
}

/* Returns the next object's item, for the caller to fill. The others may have moved. */
static inline void *birth_table_add(struct birth_table *table, size_t item_bytes)
{
    uint32_t object = table->births++;
    array_reserve(table->groups, (size_t)object / GROUP_BIRTHS + 1);
    struct birth_group *group = &table->groups.items[object / GROUP_BIRTHS];
    if (!group->kept) {
        group->first_index = table->count;
        array_push(table->occupied, object / GROUP_BIRTHS);
    }
    group->kept |= 1U << object % GROUP_BIRTHS;
    array_reserve(table->items, ((size_t)table->count + 1) * item_bytes);
    return table->items.items + table->count++ * item_bytes;
}

/* Says whether to keep an item. It may not look into the table. */
typedef bool birth_filter(void *context, void *item, uint32_t object, uint32_t index);

/* Goes through the items in order of birth, and drops those that the filter does not keep. */
void birth_table_filter(struct birth_table *table, size_t item_bytes, birth_filter *keeps,
                        void *context);

void birth_table_free(struct birth_table *table);

#endif
