#include "sim/machine/cache.h"

#include "support/memory.h"

struct cache cache_create(struct geometry geometry)
{
    size_t entries = (size_t)geometry.sets * geometry.ways;
    struct cache cache = {.lines = memory_reserve(entries * sizeof(uint64_t)),
                          .sets = geometry.sets,
                          .ways = geometry.ways,
                          .line_shift = geometry.sets ? __builtin_ctz(geometry.line_bytes) : 0};
    memory_prefer_huge_pages(cache.lines, entries * sizeof(uint64_t));
    for (size_t entry = 0; entry < entries; entry++)
        cache.lines[entry] = NO_LINE;
    return cache;
}

void cache_free(struct cache *cache)
{
    memory_release(cache->lines, (size_t)cache->sets * cache->ways * sizeof(uint64_t));
}
