#include "support/number_map.h"

/* GLib's own hash of a pointer ignores the upper half. */
static guint hash_number(gconstpointer key)
{
    return (uint64_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

void number_map_set(struct number_map *map, uint64_t key, uint32_t value)
{
    map->insertions++;
    if (key < map->dense.capacity || key < 2 * map->insertions + 1024) {
        array_reserve(map->dense, key + 1);
        map->dense.items[key] = value;
        return;
    }
    if (!map->sparse)
        map->sparse = g_hash_table_new(hash_number, NULL);
    g_hash_table_insert(map->sparse, (void *)key, GUINT_TO_POINTER(value));
}

void number_map_free(struct number_map *map)
{
    array_free(map->dense);
    if (map->sparse)
        g_hash_table_destroy(map->sparse);
}
