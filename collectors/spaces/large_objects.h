/* The space of large objects, each on pages of its own: marked, swept at once, and never moved. */
#ifndef COLLECTORS_SPACES_LARGE_OBJECTS_H
#define COLLECTORS_SPACES_LARGE_OBJECTS_H

#include "collectors/tracer.h"

struct large_space {
    struct space space;
    struct large_heap heap;
};

void large_space_start(struct space *space, struct choices choices);
address large_space_allocate(struct space *space, const struct shape *shape, uint64_t identity);
bool large_space_reshape(struct space *space, address object, const struct shape *old,
                         const struct shape *shape, uint64_t identity);
void large_space_prepare(struct space *space, bool is_full);
void large_space_release(struct space *space);
uint64_t large_space_room(struct space *space, uint64_t bytes);
void large_space_census(const struct space *space, struct census *census);

INLINE struct large_heap *large_heap_of(struct space *space)
{
    return &((struct large_space *)space)->heap;
}

INLINE struct kept large_space_trace(struct tracer tracer, struct space *space, address object)
{
    return keep_in_place(tracer, object, large_mark(large_heap_of(space), object));
}

INLINE void large_space_retain(struct arena *arena, struct space *space, address object)
{
    (void)arena;
    large_mark(large_heap_of(space), object);
}

INLINE void large_space_discard(struct arena *arena, struct space *space, address object,
                                uint64_t bytes, bool at_once)
{
    (void)arena, (void)bytes, (void)at_once;
    large_free(large_heap_of(space), object);
}

static const struct space_kind large_kind = {.conflict = large_conflict,
                                             .start = large_space_start,
                                             .allocate_slowly = large_space_allocate,
                                             .reshape = large_space_reshape,
                                             .prepare = large_space_prepare,
                                             .trace = large_space_trace,
                                             .release = large_space_release,
                                             .retain = large_space_retain,
                                             .discard = large_space_discard,
                                             .least_room = large_space_room,
                                             .take_census = large_space_census};

#endif
