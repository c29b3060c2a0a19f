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

/* The words that become pointer fields must be null. Those that are cut off must not have been
 * fields, which a barrier may have remembered. */
static bool keeps_its_fields(const struct collector *collector, const struct shape *old,
                             const struct shape *shape)
{
    const struct pointer_run *runs = collector->manager.mutator->runs;
    return old->run_count ? runs[old->first_run + old->run_count - 1].end <= shape->bytes
                          : !shape->run_count || old->zeroed;
}

bool large_space_reshape(struct space *space, address object, const struct shape *old,
                         const struct shape *shape, uint64_t identity)
{
    struct collector *collector = space->collector;
    struct arena *arena = collector->manager.arena;
    struct large_heap *heap = large_heap_of(space);
    uint64_t old_bytes = object_bytes(collector, old), bytes = object_bytes(collector, shape);
    if (!large_holds(heap, object) || bytes <= collector->most_small_bytes ||
        !keeps_its_fields(collector, old, shape))
        return false;
    enum resizing outcome;
    for (unsigned failures = 0; (outcome = large_resize(heap, object, old_bytes, bytes,
                                                        needs_zeroing(shape))) == OVER_BUDGET;)
        failures = collector->plan->trigger(collector, failures);
    if (outcome == MUST_MOVE)
        return false;
    uint64_t header = load64(arena, object);
    store64(arena, object, identity + (header - without_flags(header)));
    if (is_born_old(collector->plan, space->index) ||
        (space->is_sticky && large_is_marked(heap, object))) {
        add_survivor(collector, old, -1);
        add_survivor(collector, shape, 1);
    }
    return true;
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
