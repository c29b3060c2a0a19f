#include "collectors/spaces/bump.h"

#include <glib.h>

enum { CHUNK_PAGES = 8 };

void bump_start(struct bump_space *space, struct page_pool *pool, enum region_use use,
                unsigned capacities)
{
    region_start(&space->region, pool, use, capacities);
    space->cursor = space->limit = space->region.base;
}

void bump_resize(struct bump_space *space, uint64_t pages)
{
    region_resize(&space->region, pages);
    space->limit = space->region.base + pages * PAGE_BYTES;
}

bool bump_extend(struct bump_space *space, uint64_t bytes, bool overdraws)
{
    struct region *region = &space->region;
    int64_t needed = (int64_t)(pages_for(bump_used_bytes(space) + bytes) - region->used_pages);
    int64_t affordable = pool_room(region->pool) >> (region->use == REGION_COPIED);
    if (needed > affordable && !overdraws)
        return false;
    int64_t chunk = region->use < REGION_OBJECTS ? 1 : MIN(CHUNK_PAGES, affordable);
    bump_resize(space, region->used_pages + MAX(MAX(needed, chunk), 0));
    return true;
}

void bump_cut(struct bump_space *space, address cursor)
{
    space->cursor = cursor;
    bump_resize(space, pages_for(bump_used_bytes(space)));
}

void bump_census(const struct bump_space *space, struct census *census)
{
    if (!space->region.used_pages)
        return;
    const struct arena *arena = space->region.pool->arena;
    uint64_t used = bump_used_bytes(space);
    census->storage += (int64_t)used;
    census->untouched +=
        (int64_t)(used - arena_resident_bytes(arena, space->region.base, space->cursor));
    census->reserve += (int64_t)arena_resident_bytes(arena, space->cursor, space->limit);
}
