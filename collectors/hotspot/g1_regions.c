/* G1's regions. Young ones are taken from the top of the heap and others from its bottom, which
 * leaves the longest runs for humongous objects. */
#include "collectors/hotspot/g1.h"

enum { SPARE_REGIONS = 8, LEAST_USUAL_REGION_BYTES = 1 << 20 };

static uint64_t region_pages(const struct g1 *g1)
{
    return g1_region_bytes(g1) / PAGE_BYTES;
}

/* By default, the least power of two that divides the heap into at most 2,048. */
static uint64_t chosen_region_bytes(const struct collector *collector, struct choices choices)
{
    uint64_t chosen = option_value(choices, "region", 0), usual = greatest_heap(collector) / 2048;
    return chosen ? chosen : CLAMP(usual, LEAST_USUAL_REGION_BYTES, MOST_REGION_BYTES);
}

/* A humongous object may waste half of its regions, so there are addresses for twice the objects.
 */
static void start_regions(struct space *space, struct choices choices)
{
    struct g1 *g1 = (struct g1 *)space->collector;
    struct arena *arena = g1->collector.manager.arena;
    g1->region_shift = g_bit_storage(chosen_region_bytes(&g1->collector, choices) - 1);
    region_start(&g1->pages, &g1->collector.pool, REGION_OBJECTS,
                 2 + divide_up(SPARE_REGIONS * g1_region_bytes(g1), arena->capacity));
    g1->addressable = g1->pages.page_count / region_pages(g1);
    g1->regions = memory_reserve(g1->addressable * sizeof *g1->regions);
    region_start(&g1->set_pages, &g1->collector.pool, REGION_METADATA, 4);
    g1->starts = arena_carve(arena, 1);
    g1->marks = arena_carve(arena, 1);
    g1->verdicts = arena_carve(arena, 1);
}

static uint64_t *count_of_kind(struct g1_counts *counts, enum g1_kind kind)
{
    return kind == EDEN_REGION       ? &counts->eden
           : kind == SURVIVOR_REGION ? &counts->survivor
           : kind == OLD_REGION      ? &counts->old
                                     : &counts->humongous;
}

static void empty(struct g1_region *region, address bottom)
{
    *region = (struct g1_region){bottom,
                                 bottom,
                                 .scan_top = bottom,
                                 .mark_top = bottom,
                                 .judged_top = bottom,
                                 .walk_top = bottom};
}

/* The archive and the one region that new objects need hold none of the trace's that last, so a
 * trial counts them as a reserve. */
void commit_regions(struct g1 *g1, uint64_t count)
{
    struct page_pool *pool = &g1->collector.pool;
    g1->counts.committed = count;
    pool->limit = count * region_pages(g1);
    pool->copy_reserve = (g1->counts.archive + 1) * region_pages(g1);
    size_crew(&g1->crew, g1->choices, count * g1_region_bytes(g1));
    for (; g1->window < MIN(count - MIN(g1->counts.archive, count), g1->addressable); g1->window++)
        empty(&g1->regions[g1->window], g1->pages.base + g1->window * g1_region_bytes(g1));
}

void change_kind(struct g1 *g1, struct g1_region *region, enum g1_kind kind)
{
    if (region->kind != FREE_REGION)
        --*count_of_kind(&g1->counts, region->kind);
    if (kind != FREE_REGION)
        region->order = (*count_of_kind(&g1->counts, kind))++;
    if (g1->filling[region->kind] == region)
        g1->filling[region->kind] = NULL;
    region->kind = kind;
}

static struct g1_region *claim(struct g1 *g1, struct g1_region *region, enum g1_kind kind)
{
    count_one(g1->collector.manager.arena, REGION_TAKE);
    pages_extend(&g1->pages, region->bottom, region_pages(g1));
    change_kind(g1, region, kind);
    region->is_tracked = is_young_region(region);
    if (is_young_region(region))
        set_cards(g1, region, YOUNG_CARD);
    return region;
}

static bool has_free(struct g1 *g1, uint64_t count, bool may_grow)
{
    uint64_t missing = count - MIN(free_regions(&g1->counts), count);
    if (missing && (!may_grow || g1->counts.committed + missing > g1->counts.greatest))
        return false;
    commit_regions(g1, g1->counts.committed + missing);
    return true;
}

struct g1_region *take_region(struct g1 *g1, enum g1_kind kind, bool may_grow)
{
    if (!has_free(g1, 1, may_grow))
        return NULL;
    for (uint64_t step = 0; step < g1->window; step++) {
        struct g1_region *region = &g1->regions[kind == OLD_REGION ? step : g1->window - 1 - step];
        if (region->kind == FREE_REGION)
            return g1->filling[kind] = claim(g1, region, kind);
    }
    return NULL;
}

static struct g1_region *find_free_run(const struct g1 *g1, uint64_t count)
{
    uint64_t run = 0;
    FOR_EACH_REGION (g1, region)
        if ((run = region->kind == FREE_REGION ? run + 1 : 0) == count)
            return region + 1 - count;
    return NULL;
}

struct g1_region *take_humongous(struct g1 *g1, uint64_t bytes)
{
    uint64_t count = divide_up(bytes, g1_region_bytes(g1));
    struct g1_region *first = NULL;
    if (!has_free(g1, count, true))
        return NULL;
    while (!(first = find_free_run(g1, count)) && g1->counts.committed < g1->counts.greatest &&
           g1->window < g1->addressable)
        commit_regions(g1, MIN(g1->counts.committed + count, g1->counts.greatest));
    for (struct g1_region *region = first; first && region < first + count; region++) {
        claim(g1, region, HUMONGOUS_REGION);
        region->first = first;
        region->top = MIN(region->bottom + g1_region_bytes(g1), first->bottom + bytes);
    }
    return first;
}

void free_region(struct g1 *g1, struct g1_region *region)
{
    const struct g1_region *first = region->first, *end = g1->regions + g1->window;
    do {
        forget_cards(g1, region);
        set_cards(g1, region, CLEAN_CARD);
        change_kind(g1, region, FREE_REGION);
        pages_release(&g1->pages, region->bottom, region_pages(g1));
        empty(region, region->bottom);
    } while (first && ++region < end && region->first == first);
}

void retire_eden(struct g1 *g1)
{
    if (g1->filling[EDEN_REGION])
        g1->filling[EDEN_REGION]->top = g1->cursor;
    g1->filling[EDEN_REGION] = NULL;
    g1->cursor = g1->limit = 0;
}

struct amount count_objects(const struct g1 *g1)
{
    struct amount sum = {};
    FOR_EACH_REGION (g1, region) {
        sum.objects += region->objects.objects;
        sum.bytes += region->objects.bytes;
    }
    return sum;
}

/* What lies past a region's objects is waste, unless that region is still being filled. */
static void take_region_census(const struct space *space, struct census *census)
{
    const struct g1 *g1 = (const struct g1 *)space->collector;
    const struct arena *arena = g1->collector.manager.arena;
    FOR_EACH_REGION (g1, region) {
        if (region->kind == FREE_REGION)
            continue;
        address top = region == g1->filling[EDEN_REGION] ? g1->cursor : region->top;
        bool is_filling = g1->filling[region->kind] == region;
        census->storage += (int64_t)(top - region->bottom);
        census->untouched +=
            (int64_t)(top - region->bottom - arena_resident_bytes(arena, region->bottom, top));
        *(is_filling ? &census->reserve : &census->block_internal) +=
            (int64_t)arena_resident_bytes(arena, top, region->bottom + g1_region_bytes(g1));
    }
}

const struct space_kind g1_space_kind = {.start = start_regions, .take_census = take_region_census};
