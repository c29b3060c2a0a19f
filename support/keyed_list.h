/* Pairs of a key and a value, sorted in linear time. */
#ifndef SUPPORT_KEYED_LIST_H
#define SUPPORT_KEYED_LIST_H

#include "support/memory.h"

struct keyed {
    uint32_t key, value;
};

/* Starts as all zeroes. */
struct keyed_list {
    ARRAY(struct keyed) pairs;
    ARRAY(struct keyed) spare;
};

static inline void keyed_list_add(struct keyed_list *list, uint32_t key, uint32_t value)
{
    array_push(list->pairs, (struct keyed){key, value});
}

/* Puts the lowest key first. Pairs with equal keys keep their order. */
void keyed_list_sort(struct keyed_list *list);
void keyed_list_free(struct keyed_list *list);

/* Puts the lowest first, by the same method. */
void sort_numbers(uint64_t *numbers, size_t count);

#endif
