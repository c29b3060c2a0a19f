/* Objects filed under a clock each: a sort in linear time. */
#ifndef ORACLE_CLOCK_LISTS_H
#define ORACLE_CLOCK_LISTS_H

#include "support/memory.h"

/* A list runs from first[clock] through next[object] to 0. Last filed is first. */
struct clock_lists {
    uint32_t *first, *next;
    size_t bytes;
};

/* Clocks run from 0 to objects + 1. */
static inline struct clock_lists clock_lists_start(uint32_t objects)
{
    size_t entries = (size_t)objects + 2;
    struct clock_lists lists = {.bytes = 2 * entries * sizeof(uint32_t)};
    lists.first = memory_reserve(lists.bytes);
    lists.next = lists.first + entries;
    memory_prefer_huge_pages(lists.first, lists.bytes);
    return lists;
}

static inline void clock_lists_add(struct clock_lists *lists, uint32_t clock, uint32_t object)
{
    lists->next[object] = lists->first[clock];
    lists->first[clock] = object;
}

static inline void clock_lists_free(struct clock_lists *lists)
{
    memory_release(lists->first, lists->bytes);
}

#endif
