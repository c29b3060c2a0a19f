#include "collectors/spaces/bump.h"

#include <glib.h>

enum { CHUNK_PAGES = 8 };

void bump_start(struct bump_range *range, struct page_pool *pool, enum region_use use,
                unsigned capacities)
{
    region_start(&range->region, pool, use, capacities);
    range->cursor = range->limit = range->region.base;
    range->most_pages = UINT64_MAX;
}

void bump_resize(struct bump_range *range, uint64_t pages)
{
    region_resize(&range->region, pages);
    range->limit = range->region.base + pages * PAGE_BYTES;
    invariant(range->cursor >= range->region.base && range->cursor <= range->limit);
}

bool bump_extend(struct bump_range *range, uint64_t bytes, bool overdraws)
{
    struct region *region = &range->region;
    int64_t needed = (int64_t)(pages_for(bump_used_bytes(range) + bytes) - region->used_pages);
    int64_t affordable = pool_room(region->pool) >> (region->use == REGION_COPIED);
    if ((needed > affordable && !overdraws) || region->used_pages + needed > range->most_pages)
        return false;
    int64_t chunk = region->use < REGION_OBJECTS ? 1 : MIN(CHUNK_PAGES, affordable);
    bump_resize(range, MIN(region->used_pages + MAX(MAX(needed, chunk), 0), range->most_pages));
    return true;
}

void bump_cut(struct bump_range *range, address cursor)
{
    range->cursor = cursor;
    bump_resize(range, pages_for(bump_used_bytes(range)));
}

void bump_census(const struct bump_range *range, struct census *census)
{
    if (!range->region.used_pages)
        return;
    const struct arena *arena = range->region.pool->arena;
    uint64_t used = bump_used_bytes(range);
    census->storage += (int64_t)used;
    census->untouched +=
        (int64_t)(used - arena_resident_bytes(arena, range->region.base, range->cursor));
    census->reserve += (int64_t)arena_resident_bytes(arena, range->cursor, range->limit);
}
