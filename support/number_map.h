/* A map from any 64-bit number to a non-zero 32-bit one. People mostly count up from zero, so
 * numbers not far past those seen so far index an array; the rest are hashed. */
#ifndef SUPPORT_NUMBER_MAP_H
#define SUPPORT_NUMBER_MAP_H

#include "support/memory.h"

#include <glib.h>

/* Starts as all zeroes. */
struct number_map {
    ARRAY(uint32_t) dense;
    GHashTable *sparse;
    uint64_t insertions;
};

/* 0 if the key is absent. */
static inline uint32_t number_map_get(const struct number_map *map, uint64_t key)
{
    if (key < map->dense.capacity && map->dense.items[key])
        return map->dense.items[key];
    return map->sparse ? GPOINTER_TO_UINT(g_hash_table_lookup(map->sparse, (void *)key)) : 0;
}

void number_map_set(struct number_map *map, uint64_t key, uint32_t value);
void number_map_free(struct number_map *map);

#endif
