/* A set-associative cache with true LRU replacement, of any number of sets and ways. Each entry has
 * the time of its last use, so a hit is one store, and whoever knows the entry needs no search. */
#ifndef MACHINE_CACHE_H
#define MACHINE_CACHE_H

#include "machine/spec.h"

#include <stdbool.h>

#define NO_LINE UINT64_MAX

/* Entry 0 belongs to no set, so that 0 can mean "none". */
struct cache {
    uint64_t *lines;
    uint64_t *stamps; /* 0 while the entry is empty */
    uint32_t sets, ways;
    uint32_t line_shift;
    bool sets_are_power_of_two;
};

struct cache cache_create(struct geometry geometry);
void cache_free(struct cache *cache);

/* The entry that holds the line or, if none does, the one that it would replace. No branch depends
 * on the data. */
static inline uint32_t cache_find(const struct cache *cache, uint64_t line)
{
    uint32_t set = cache->sets_are_power_of_two ? line & (cache->sets - 1) : line % cache->sets;
    uint32_t first = 1 + set * cache->ways;
    const uint64_t *lines = cache->lines + first;
    const uint64_t *stamps = cache->stamps + first;
    uint64_t best = UINT64_MAX;
    for (uint64_t way = 0; way < cache->ways; way++) {
        uint64_t rank = ((stamps[way] + 1) << 16 & -(uint64_t)(lines[way] != line)) | way;
        best = rank < best ? rank : best;
    }
    return first + (uint16_t)best;
}

/* Returns whether it hit. Times count from 1, never repeat in one cache, and stay below 2^47. */
static inline bool cache_access(struct cache *cache, uint64_t address, uint64_t now)
{
    uint64_t line = address >> cache->line_shift;
    uint32_t entry = cache_find(cache, line);
    bool hit = cache->lines[entry] == line;
    cache->lines[entry] = line;
    cache->stamps[entry] = now;
    return hit;
}

/* Sends an access down from `level` until a cache has it, filling and counting those that do not.
 * The levels are neither inclusive nor exclusive. */
static inline void descend(struct cache caches[CACHE_LEVELS], int level, uint64_t address,
                           uint64_t now, uint64_t misses[CACHE_LEVELS])
{
    for (; level < CACHE_LEVELS && caches[level].sets; level++) {
        if (cache_access(&caches[level], address, now))
            return;
        misses[level]++;
    }
}

#endif
