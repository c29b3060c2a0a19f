#include "collectors/spaces/pages.h"

#include "support/bits.h"

#include <glib.h>

enum { POISON = 0xdb };

static size_t bitmap_bytes(const struct region *region)
{
    return (region->page_count / 64 + 1) * sizeof(uint64_t);
}

void region_start(struct region *region, struct page_pool *pool, enum region_use use,
                  unsigned capacities)
{
    *region = (struct region){.pool = pool,
                              .use = use,
                              .base = arena_carve(pool->arena, capacities),
                              .page_count = capacities * pool->arena->capacity / PAGE_BYTES};
    region->used = memory_reserve(bitmap_bytes(region));
    region->idle = memory_reserve(bitmap_bytes(region));
    g_assert(pool->region_count < MAX_REGIONS);
    pool->regions[pool->region_count++] = region;
}

void pool_open(struct page_pool *pool)
{
    arena_open(pool->arena);
    for (unsigned index = 0; index < pool->region_count; index++) {
        const struct region *region = pool->regions[index];
        if (region->use == REGION_OBJECTS || region->use == REGION_COPIED)
            arena_expect_dense(pool->arena, region->base, region->page_count * PAGE_BYTES);
    }
}

void pool_free(struct page_pool *pool)
{
    for (unsigned index = 0; index < pool->region_count; index++) {
        memory_release(pool->regions[index]->used, bitmap_bytes(pool->regions[index]));
        memory_release(pool->regions[index]->idle, bitmap_bytes(pool->regions[index]));
    }
}

static void take_idle(struct region *region, uint64_t first, uint64_t count)
{
    uint64_t taken = fill_bits(region->idle, first, count, false);
    region->idle_pages -= taken;
    region->pool->idle -= taken;
}

/* Gives idle pages back to the system until `most_idle` are left. It takes the highest of the
 * region that has most, since those will be wanted last. */
static void give_back_down_to(struct page_pool *pool, uint64_t most_idle)
{
    while (pool->idle > most_idle) {
        struct region *region = pool->regions[0];
        for (unsigned index = 1; index < pool->region_count; index++)
            if (pool->regions[index]->idle_pages > region->idle_pages)
                region = pool->regions[index];
        uint64_t end = region->idle_top = lower_top(region->idle, region->idle_top);
        uint64_t first = end;
        while (first && end - first < pool->idle - most_idle && is_set(region->idle, first - 1))
            first--;
        take_idle(region, first, end - first);
        arena_give_back(pool->arena, region->base + first * PAGE_BYTES, (end - first) * PAGE_BYTES);
    }
}

void pool_give_back_idle(struct page_pool *pool)
{
    give_back_down_to(pool, 0);
}

static void account(struct region *region, int64_t pages)
{
    struct page_pool *pool = region->pool;
    count_one(pool->arena, PAGE_CALL);
    invariant((int64_t)region->used_pages + pages >= 0 && region->used_pages <= pool->used);
    region->used_pages += pages;
    pool->used += pages;
    pool->buffers += region->use == REGION_BUFFER ? pages : 0;
    pool->copy_reserve += region->use == REGION_COPIED ? pages : 0;
    give_back_down_to(pool, MIN(pool->limit - MIN(pool->used, pool->limit), pool->most_idle));
}

static void take(struct region *region, uint64_t first, uint64_t count)
{
    if (first + count > region->page_count)
        arena_exhausted(region->pool->arena);
    invariant(find_bit(region->used, first, first + count, true) == first + count);
    fill_bits(region->used, first, count, true);
    take_idle(region, first, count);
    region->used_top = MAX(region->used_top, first + count);
    account(region, (int64_t)count);
}

INLINE uint64_t find_free_run(struct region *region, uint64_t count, uint64_t alignment)
{
    uint64_t first = region->hints[MIN(count, HINTED_RUN_PAGES)];
    if (count > HINTED_RUN_PAGES) /* or each would pass over all the full pages again */
        first = region->hints[HINTED_RUN_PAGES] =
            find_bit(region->used, first, MAX(first, region->used_top), false);
    for (;;) {
        count_one(region->pool->arena, PAGE_SEARCH);
        first =
            align_up(find_bit(region->used, first, MAX(first, region->used_top), false), alignment);
        uint64_t end = MAX(first, MIN(first + count, region->used_top));
        uint64_t obstacle = find_bit(region->used, first, end, true);
        if (obstacle == end)
            break;
        first = obstacle;
    }
    if (count <= HINTED_RUN_PAGES)
        region->hints[count] = first + count;
    return first;
}

address pages_acquire(struct region *region, uint64_t count, uint64_t alignment)
{
    uint64_t first = find_free_run(region, count, alignment);
    take(region, first, count);
    return region->base + first * PAGE_BYTES;
}

/* The room counts as used in the bitmap alone. */
address pages_acquire_with_room(struct region *region, uint64_t count, uint64_t room)
{
    uint64_t first = find_free_run(region, count + room, 1);
    if (room && first + count + room > region->page_count)
        arena_exhausted(region->pool->arena);
    if (room) {
        fill_bits(region->used, first + count, room, true);
        take_idle(region, first + count, room);
        arena_give_back(region->pool->arena, region->base + (first + count) * PAGE_BYTES,
                        room * PAGE_BYTES);
        region->used_top = MAX(region->used_top, first + count + room);
    }
    take(region, first, count);
    return region->base + first * PAGE_BYTES;
}

INLINE void make_free(struct region *region, uint64_t first, uint64_t count)
{
    fill_bits(region->used, first, count, false);
    region->used_top =
        lower_top(region->used, first + count < region->used_top ? region->used_top : first);
    uint64_t lowest_fit = first - MIN(first, HINTED_RUN_PAGES);
    for (unsigned length = 1; length <= HINTED_RUN_PAGES; length++)
        region->hints[length] = MIN(region->hints[length], lowest_fit);
}

void pages_drop_room(struct region *region, address start, uint64_t count)
{
    make_free(region, (start - region->base) / PAGE_BYTES, count);
}

bool pages_extend(struct region *region, address start, uint64_t count)
{
    uint64_t first = (start - region->base) / PAGE_BYTES;
    uint64_t end = first + count;
    if (end > region->page_count || find_bit(region->used, first, end, true) < end)
        return false;
    take(region, first, count);
    return true;
}

void pages_release(struct region *region, address start, uint64_t count)
{
    struct page_pool *pool = region->pool;
    uint64_t first = (start - region->base) / PAGE_BYTES;
    invariant(start % PAGE_BYTES == 0 &&
              find_bit(region->used, first, first + count, false) == first + count);
    if (pool->arena->poisons && region->use >= REGION_OBJECTS)
        memset(pool->arena->memory + start, POISON,
               (region->use == REGION_LARGE ? 1 : count) * PAGE_BYTES);
    make_free(region, first, count);
    fill_bits(region->idle, first, count, true);
    region->idle_pages += count;
    pool->idle += count;
    region->idle_top = MAX(region->idle_top, first + count);
    account(region, -(int64_t)count);
}

void region_resize(struct region *region, uint64_t count)
{
    invariant(region->used_top == region->used_pages);
    if (count > region->used_pages)
        take(region, region->used_pages, count - region->used_pages);
    else if (count < region->used_pages)
        pages_release(region, region->base + count * PAGE_BYTES, region->used_pages - count);
}

static int64_t resident_bytes(const struct region *region, const uint64_t *bits, uint64_t top)
{
    uint64_t bytes = 0;
    for (uint64_t first, end = 0; (first = find_bit(bits, end, top, true)) < top;) {
        end = find_bit(bits, first, top, false);
        bytes += arena_resident_bytes(region->pool->arena, region->base + first * PAGE_BYTES,
                                      region->base + end * PAGE_BYTES);
    }
    return (int64_t)bytes;
}

int64_t region_untouched_bytes(const struct region *region)
{
    return region_bytes(region) - resident_bytes(region, region->used, region->used_top);
}

void pool_census(const struct page_pool *pool, struct census *census)
{
    for (unsigned index = 0; index < pool->region_count; index++) {
        const struct region *region = pool->regions[index];
        census->reserve += resident_bytes(region, region->idle, region->idle_top);
    }
}
