#include "collectors/spaces/mark_sweep.h"

void mark_sweep_start(struct space *space, struct choices choices)
{
    cells_start(cells_of(space), &space->collector->pool, MARKED_CELLS,
                chosen_small_bytes(choices));
}

address mark_sweep_allocate_slowly(struct space *space, const struct shape *shape,
                                   uint64_t identity)
{
    struct collector *collector = space->collector;
    struct arena *arena = collector->manager.arena;
    uint64_t bytes = object_bytes(collector, shape);
    /* A collection since the fast path failed may have promoted into the class, and refilled it. */
    struct size_class *class = class_for(cells_of(space), bytes);
    address object;
    if (pool_room(&collector->pool) < 0 || /* buffers can overdraw it while cells are free */
        (!class->free && !cells_refill(cells_of(space), class, false)) ||
        !mark_sweep_allocate(arena, space, bytes, &object))
        return 0;
    return initialise(arena, object, bytes, shape, identity);
}

void mark_sweep_prepare(struct space *space, bool is_full)
{
    if (is_full)
        cells_clear_marks(cells_of(space));
    if (space->is_traced)
        condemn(space, &cells_of(space)->blocks.region);
}

void mark_sweep_release(struct space *space)
{
    if (space->is_traced)
        space->reusable_bytes = cells_release_unmarked(cells_of(space));
}

uint64_t mark_sweep_room(struct space *space, uint64_t bytes)
{
    const struct size_class *class = class_for(cells_of(space), bytes);
    return (1U << class->block_shift) / class->cells_per_block;
}

void mark_sweep_census(const struct space *space, struct census *census)
{
    cells_census(&((const struct mark_sweep_space *)space)->cells, census);
}
