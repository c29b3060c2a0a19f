#include "machine/cache.h"

#include <glib.h>

struct cache cache_create(struct geometry geometry)
{
    size_t entries = 1 + (size_t)geometry.sets * geometry.ways;
    struct cache cache = {.lines = g_new(uint64_t, entries),
                          .stamps = g_new0(uint64_t, entries),
                          .sets = geometry.sets,
                          .ways = geometry.ways,
                          .line_shift = geometry.sets ? __builtin_ctz(geometry.line_bytes) : 0,
                          .sets_are_power_of_two = !(geometry.sets & (geometry.sets - 1))};
    for (size_t entry = 0; entry < entries; entry++)
        cache.lines[entry] = NO_LINE;
    return cache;
}

void cache_free(struct cache *cache)
{
    g_free(cache->lines);
    g_free(cache->stamps);
}
