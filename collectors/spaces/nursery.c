#include "collectors/spaces/nursery.h"

void nursery_start(struct space *space, struct choices choices)
{
    struct nursery_space *nursery = (struct nursery_space *)space;
    bump_start(&nursery->range, &space->collector->pool, REGION_COPIED, 1);
    nursery->most_bytes = option_value(choices, "nursery", 0);
}

address nursery_allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity)
{
    struct nursery_space *nursery = (struct nursery_space *)space;
    if (nursery->most_bytes && bump_used_bytes(&nursery->range) >= nursery->most_bytes)
        return 0;
    return extend_and_allocate(space->collector, &nursery->range, shape, identity);
}

void nursery_prepare(struct space *space, bool is_full)
{
    (void)is_full;
    condemn(space, &((struct nursery_space *)space)->range.region);
}

void nursery_release(struct space *space)
{
    struct bump_range *range = &((struct nursery_space *)space)->range;
    invariant(space->is_traced || is_empty(range));
    bump_clear(range);
}

void nursery_census(const struct space *space, struct census *census)
{
    bump_census(&((const struct nursery_space *)space)->range, census);
}
