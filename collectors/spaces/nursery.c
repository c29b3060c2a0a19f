#include "collectors/spaces/nursery.h"

const char *nursery_conflict(struct choices choices)
{
    uint64_t most = option_value(choices, "nursery", 0);
    uint64_t least = chosen_least_nursery(choices);
    if (most % PAGE_BYTES)
        return "a nursery is whole pages, so it must be a multiple of 4K";
    if (most && most < chosen_small_bytes(choices))
        return "the nursery could not hold the largest small object; raise it, or lower large";
    if (most && most < least && least != USUAL_LEAST_NURSERY)
        return "least-nursery is more than nursery";
    return NULL;
}

void nursery_start(struct space *space, struct choices choices)
{
    struct nursery_space *nursery = (struct nursery_space *)space;
    bump_start(&nursery->range, &space->collector->pool, REGION_COPIED, 1);
    uint64_t most_bytes = option_value(choices, "nursery", 0);
    if (most_bytes) {
        nursery->range.most_pages = most_bytes / PAGE_BYTES;
        space->collector->least_nursery_bytes = MIN(chosen_least_nursery(choices), most_bytes);
    }
}

address nursery_allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity)
{
    struct nursery_space *nursery = (struct nursery_space *)space;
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
