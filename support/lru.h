/* A set-associative cache with true LRU replacement, of any number of sets and ways. The recorder
 * includes this file, so it may not depend on libc. */
#ifndef SUPPORT_LRU_H
#define SUPPORT_LRU_H

#include <stdint.h>

struct cache {
    uint64_t *lines; /* set after set, each with its most recent line first */
    uint32_t sets, ways;
    uint32_t line_shift;
};

/* Where the line's set starts. */
static inline uint32_t cache_set(const struct cache *cache, uint64_t line)
{
    uint32_t mask = cache->sets - 1;
    return cache->ways *
           (__builtin_expect(cache->sets & mask, 0) ? line % cache->sets : line & mask);
}

/* Returns whether it hit. The search moves each line that it passes down by one. */
static inline bool cache_access(struct cache *cache, uint64_t address)
{
    uint64_t line = address >> cache->line_shift;
    uint64_t *way = cache->lines + cache_set(cache, line);
    uint64_t *end = way + cache->ways;
    uint64_t moving = line;
#pragma GCC unroll 4
    for (; way < end; way++) {
        uint64_t occupant = *way;
        *way = moving;
        if (occupant == line)
            return true;
        moving = occupant;
    }
    return false;
}

#endif
