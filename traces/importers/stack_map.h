/* A stack of non-zero numbers for each 64-bit key, for the formats in which several things can go
 * by one name. Its memory follows what it holds. */
#ifndef TRACES_IMPORTERS_STACK_MAP_H
#define TRACES_IMPORTERS_STACK_MAP_H

#include "support/number_map.h"

struct stack_cell {
    uint32_t value, below;
};

/* Starts as all zeroes. Cell 0 stays so, and is the bottom of every stack. */
struct stack_map {
    struct number_map tops;
    ARRAY(struct stack_cell) cells;
    uint32_t first_vacant;
};

static inline void stack_map_push(struct stack_map *map, uint64_t key, uint32_t value)
{
    uint32_t cell = map->first_vacant ? map->first_vacant : ++map->cells.count;
    array_reserve(map->cells, (size_t)cell + 1);
    map->first_vacant = map->cells.items[cell].below;
    map->cells.items[cell] = (struct stack_cell){value, number_map_set(&map->tops, key, cell)};
}

/* 0 if the stack is empty. */
static inline uint32_t stack_map_pop(struct stack_map *map, uint64_t key)
{
    uint32_t top = number_map_remove(&map->tops, key);
    if (!top)
        return 0;
    struct stack_cell *cell = &map->cells.items[top];
    if (cell->below)
        number_map_set(&map->tops, key, cell->below);
    cell->below = map->first_vacant;
    map->first_vacant = top;
    return cell->value;
}

static inline void stack_map_free(struct stack_map *map)
{
    number_map_free(&map->tops);
    array_free(map->cells);
}

static inline uint64_t pair_key(uint32_t first, uint32_t second)
{
    return (uint64_t)first << 32 | second;
}

#endif
