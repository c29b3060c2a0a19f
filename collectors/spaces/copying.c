#include "collectors/spaces/copying.h"

void copying_start(struct space *space, struct choices choices)
{
    (void)choices;
    struct copying_space *copying = (struct copying_space *)space;
    bump_start(&copying->halves[0], &space->collector->pool, REGION_COPIED, 1);
    bump_start(&copying->halves[1], &space->collector->pool, REGION_COPIED, 1);
    copying->current = &copying->halves[0];
}

address copying_allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity)
{
    return extend_and_allocate(space->collector, ((struct copying_space *)space)->current, shape,
                               identity);
}

void copying_prepare(struct space *space, bool is_full)
{
    struct copying_space *copying = (struct copying_space *)space;
    if (!is_full)
        return;
    condemn(space, &copying->current->region);
    copying->current = &copying->halves[copying->current == &copying->halves[0]];
    invariant(is_empty(copying->current));
}

/* Empties the other half, and gives back the pages past the current one's last object. */
void copying_release(struct space *space)
{
    struct copying_space *copying = (struct copying_space *)space;
    for (struct bump_range *half = copying->halves; half < copying->halves + 2; half++)
        bump_cut(half, half == copying->current ? half->cursor : half->region.base);
}

uint64_t copying_room(struct space *space, uint64_t bytes)
{
    (void)space;
    return 2 * bytes;
}

void copying_census(const struct space *space, struct census *census)
{
    bump_census(((const struct copying_space *)space)->current, census);
}
