#include "collectors/spaces/large_objects.h"

void large_space_start(struct space *space, struct choices choices)
{
    (void)choices;
    large_start(large_heap_of(space), &space->collector->pool);
}

address large_space_allocate(struct space *space, const struct shape *shape, uint64_t identity)
{
    struct collector *collector = space->collector;
    address object =
        large_allocate(large_heap_of(space), object_bytes(collector, shape), needs_zeroing(shape));
    if (object)
        store64(collector->manager.arena, object, identity);
    return object;
}

void large_space_prepare(struct space *space, bool is_full)
{
    if (is_full && space->is_sticky)
        large_clear_marks(large_heap_of(space));
    if (space->is_traced)
        condemn(space, &large_heap_of(space)->region);
}

void large_space_release(struct space *space)
{
    if (space->is_traced)
        large_sweep(large_heap_of(space), space->is_sticky);
}

uint64_t large_space_room(struct space *space, uint64_t bytes)
{
    (void)space;
    return large_pages(bytes) * PAGE_BYTES;
}

void large_space_census(const struct space *space, struct census *census)
{
    large_census(&((const struct large_space *)space)->heap, census);
}
