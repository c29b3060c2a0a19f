#include "support/birth_table.h"

#include <string.h>

enum { GROUPS_A_PAGE = HOST_PAGE_BYTES / sizeof(struct birth_group) };

/* Gives back the pages that lie wholly between two groups, where all are empty. */
static void give_back_between(struct birth_table *table, size_t low, size_t high)
{
    size_t first = low / GROUPS_A_PAGE + 1;
    if (first < high / GROUPS_A_PAGE)
        memory_give_back(table->groups.items + first * GROUPS_A_PAGE,
                         (high / GROUPS_A_PAGE - first) * HOST_PAGE_BYTES);
}

void birth_table_filter(struct birth_table *table, size_t item_bytes, birth_filter *keeps,
                        void *context)
{
    char *items = table->items.items;
    uint32_t from = 0, to = 0;
    size_t occupied = 0, last_occupied = 0;
    bool has_emptied = false; /* a group since the last that is still occupied */
    for (size_t place = 0; place < table->occupied.count; place++) {
        uint32_t number = table->occupied.items[place];
        struct birth_group *group = &table->groups.items[number];
        group->first_index = to;
        for (uint32_t left = group->kept; left; left &= left - 1, from++) {
            uint32_t object = number * GROUP_BIRTHS + __builtin_ctz(left);
            if (!keeps(context, items + from * item_bytes, object, from))
                group->kept -= left & -left;
            else if (to++ != from)
                memcpy(items + (to - 1) * item_bytes, items + from * item_bytes, item_bytes);
        }
        if (group->kept && has_emptied)
            give_back_between(table, last_occupied, number);
        if (group->kept)
            last_occupied = table->occupied.items[occupied++] = number;
        has_emptied = !group->kept;
    }
    if (has_emptied)
        give_back_between(table, last_occupied, table->births / GROUP_BIRTHS);
    table->occupied.count = occupied;
    table->count = to;
}

void birth_table_free(struct birth_table *table)
{
    array_free(table->groups);
    array_free(table->items);
    array_free(table->occupied);
}
