/* A copying nursery. Every collection moves all its survivors to the space that the plan names, so
 * afterwards it is empty and no field points into it. Unless it has a bound, it takes all the room
 * there is (Appel, 1989). */
#ifndef COLLECTORS_SPACES_NURSERY_H
#define COLLECTORS_SPACES_NURSERY_H

#include "collectors/spaces/bumping.h"

#define NURSERY_OPTION(X, usual) X(usual, "nursery", .most = UINT64_C(1) << 40, .is_size = true)

struct nursery_space {
    struct space space;
    struct bump_range range;
};

const char *nursery_conflict(struct choices choices);
void nursery_start(struct space *space, struct choices choices);
address nursery_allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity);
void nursery_prepare(struct space *space, bool is_full);
void nursery_release(struct space *space);
void nursery_census(const struct space *space, struct census *census);

INLINE bool nursery_allocate(struct arena *arena, struct space *space, uint64_t bytes,
                             address *object)
{
    return bump_allocate(arena, &((struct nursery_space *)space)->range, bytes, object);
}

static const struct space_kind nursery_kind = {.is_young = true,
                                               .is_evacuated = true,
                                               .conflict = nursery_conflict,
                                               .start = nursery_start,
                                               .allocate = nursery_allocate,
                                               .allocate_slowly = nursery_allocate_slowly,
                                               .prepare = nursery_prepare,
                                               .release = nursery_release,
                                               .take_census = nursery_census};

#endif
