/* A map from any 64-bit number to a non-zero 32-bit one. People mostly count up from zero, so
 * numbers not far past those seen so far index an array; the rest are hashed. */
#ifndef SUPPORT_NUMBER_MAP_H
#define SUPPORT_NUMBER_MAP_H

#include "support/memory.h"

#include <glib.h>

struct number_entry {
    uint64_t key;
    uint32_t value; /* 0 if the entry is vacant */
};

/* Starts as all zeroes. A key is in at most one of the two parts. */
struct number_map {
    ARRAY(uint32_t) dense;
    ARRAY(struct number_entry) sparse; /* probed linearly, and at most half full */
    uint64_t insertions;               /* of keys that are still there */
};

static inline size_t number_map_home(const struct number_map *map, uint64_t key)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = key * golden; /* one round leaves some strides of addresses in clusters */
    return (mixed ^ mixed >> 32) * golden >> (64 - __builtin_ctzll(map->sparse.capacity));
}

/* Where the key is among the hashed ones, or would go. */
static inline struct number_entry *number_map_probe(const struct number_map *map, uint64_t key)
{
    size_t index = number_map_home(map, key);
    while (map->sparse.items[index].value && map->sparse.items[index].key != key)
        index = (index + 1) & (map->sparse.capacity - 1);
    return &map->sparse.items[index];
}

/* 0 if the key is absent. */
static inline uint32_t number_map_get(const struct number_map *map, uint64_t key)
{
    if (key < map->dense.capacity && map->dense.items[key])
        return map->dense.items[key];
    return map->sparse.count ? number_map_probe(map, key)->value : 0;
}

/* Both return the value that the key had, or 0. */
uint32_t number_map_set(struct number_map *map, uint64_t key, uint32_t value);
uint32_t number_map_remove(struct number_map *map, uint64_t key);

void number_map_free(struct number_map *map);

#endif
