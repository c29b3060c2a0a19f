#include "sim/machine/lower_levels.h"

enum { WAYS_IN_HOST_LINE = 8, MOST_FETCHED_WAYS = 2 * WAYS_IN_HOST_LINE };

static inline void fetch_set(const struct cache *cache, uint64_t address)
{
    const uint64_t *set = cache->lines + cache_set(cache, address >> cache->line_shift);
    uint32_t last = (cache->ways < MOST_FETCHED_WAYS ? cache->ways : MOST_FETCHED_WAYS) - 1;
    __builtin_prefetch(set);
    __builtin_prefetch(set + last / 2);
    __builtin_prefetch(set + last);
}

void finish_descents(struct descents *descents, struct cache caches[CACHE_LEVELS])
{
    struct descent *first = descents->waiting, *end = first + descents->count;
    descents->count = 0;
    for (int level = 1; level < CACHE_LEVELS && caches[level].sets; level++) {
        struct cache cache = caches[level];
        struct cache next = level + 1 < CACHE_LEVELS ? caches[level + 1] : (struct cache){};
        struct descent *missed = first;
        for (const struct descent *each = first; each < end; each++) {
            if (cache_access(&cache, each->address))
                continue;
            each->misses[level]++;
            if (next.sets)
                fetch_set(&next, each->address);
            *missed++ = *each;
        }
        end = missed;
    }
}
