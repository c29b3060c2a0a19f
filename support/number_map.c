#include "support/number_map.h"

static void grow_sparse(struct number_map *map)
{
    struct number_map grown = {0};
    array_reserve(grown.sparse, map->sparse.capacity + 1);
    grown.sparse.count = map->sparse.count;
    for (size_t index = 0; index < map->sparse.capacity; index++)
        if (map->sparse.items[index].value)
            *number_map_probe(&grown, map->sparse.items[index].key) = map->sparse.items[index];
    array_free(map->sparse);
    map->sparse = grown.sparse;
}

/* Where the key's value is. A new key gets a place, which the caller must fill. */
static uint32_t *place_of(struct number_map *map, uint64_t key)
{
    bool is_small = key < map->dense.capacity || key < 2 * map->insertions + 1024;
    if (is_small && !(map->sparse.count && number_map_probe(map, key)->value)) {
        array_reserve(map->dense, key + 1);
        return &map->dense.items[key];
    }
    if (2 * map->sparse.count >= map->sparse.capacity)
        grow_sparse(map);
    struct number_entry *entry = number_map_probe(map, key);
    map->sparse.count += !entry->value;
    entry->key = key;
    return &entry->value;
}

uint32_t number_map_set(struct number_map *map, uint64_t key, uint32_t value)
{
    uint32_t *place = place_of(map, key);
    uint32_t old = *place;
    *place = value;
    map->insertions += !old;
    return old;
}

/* Moves back the entries whose probes would stop at the gap. */
static void close_gap(struct number_map *map, size_t gap)
{
    struct number_entry *entries = map->sparse.items;
    size_t mask = map->sparse.capacity - 1;
    for (size_t index = (gap + 1) & mask; entries[index].value; index = (index + 1) & mask) {
        size_t probes = (index - number_map_home(map, entries[index].key)) & mask;
        if (probes >= ((index - gap) & mask)) {
            entries[gap] = entries[index];
            gap = index;
        }
    }
    entries[gap].value = 0;
    map->sparse.count--;
}

uint32_t number_map_remove(struct number_map *map, uint64_t key)
{
    uint32_t old = key < map->dense.capacity ? map->dense.items[key] : 0;
    if (old) {
        map->dense.items[key] = 0;
    } else if (map->sparse.count) {
        struct number_entry *entry = number_map_probe(map, key);
        old = entry->value;
        if (old)
            close_gap(map, entry - map->sparse.items);
    }
    map->insertions -= old != 0;
    return old;
}

void number_map_free(struct number_map *map)
{
    array_free(map->dense);
    array_free(map->sparse);
}
