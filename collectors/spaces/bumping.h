/* Allocation for the spaces whose objects lie one after another in a range. */
#ifndef COLLECTORS_SPACES_BUMPING_H
#define COLLECTORS_SPACES_BUMPING_H

#include "collectors/tracer.h"

/* For a kind's `allocate`. */
INLINE bool bump_allocate(struct arena *arena, struct bump_range *range, uint64_t bytes,
                          address *object)
{
    if (unlikely(!bump_has_room(range, bytes)))
        return false;
    count_one(arena, BUMP_ALLOCATE);
    *object = bump_take(range, bytes);
    return true;
}

/* For a kind's `allocate_slowly`. */
static inline address extend_and_allocate(struct collector *collector, struct bump_range *range,
                                          const struct shape *shape, uint64_t identity)
{
    struct arena *arena = collector->manager.arena;
    uint64_t bytes = object_bytes(collector, shape);
    address object;
    if (!bump_extend(range, bytes, false) || !bump_allocate(arena, range, bytes, &object))
        return 0;
    return initialise(arena, object, bytes, shape, identity);
}

#endif
