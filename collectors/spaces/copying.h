/* Two semispaces. Objects lie in one, and a full collection copies the survivors to the other. */
#ifndef COLLECTORS_SPACES_COPYING_H
#define COLLECTORS_SPACES_COPYING_H

#include "collectors/spaces/bumping.h"

struct copying_space {
    struct space space;
    struct bump_range *current; /* takes new objects and copies; the other is empty or condemned */
    struct bump_range halves[2];
};

void copying_start(struct space *space, struct choices choices);
address copying_allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity);
void copying_prepare(struct space *space, bool is_full);
void copying_release(struct space *space);
uint64_t copying_room(struct space *space, uint64_t bytes);
void copying_census(const struct space *space, struct census *census);

INLINE bool copying_allocate(struct arena *arena, struct space *space, uint64_t bytes,
                             address *object)
{
    return bump_allocate(arena, ((struct copying_space *)space)->current, bytes, object);
}

INLINE address take_in_current_half(struct tracer tracer, struct space *space, uint64_t bytes)
{
    (void)tracer;
    return bump_force(((struct copying_space *)space)->current, bytes);
}

INLINE struct kept copying_trace(struct tracer tracer, struct space *space, address object)
{
    return evacuate(tracer, space, object, take_in_current_half);
}

static const struct space_kind copying_kind = {.is_evacuated = true,
                                               .start = copying_start,
                                               .allocate = copying_allocate,
                                               .allocate_slowly = copying_allocate_slowly,
                                               .prepare = copying_prepare,
                                               .trace = copying_trace,
                                               .admit = copying_trace,
                                               .release = copying_release,
                                               .least_room = copying_room,
                                               .take_census = copying_census};

#endif
