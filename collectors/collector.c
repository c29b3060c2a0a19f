/* Sets a collector up, and decides when and how much it collects. */
#include "collectors/collector.h"

#include "collectors/barriers/remembered.h"

#include <glib.h>

/* Appel's nursery takes all the room there is. With less than this, the next collection is full. */
enum { SMALLEST_NURSERY_BYTES = 256 << 10 };

enum { TRIED_YOUNG = 1, TRIED_ALL, TRIED_LAST_RESORT };

/* What the program can allocate before the next collection. */
static int64_t room_for_young(const struct collector *collector)
{
    int64_t room = pool_room(&collector->pool) * PAGE_BYTES;
    return collector->plan->parts & NURSERY ? room / 2 : room + (int64_t)collector->reusable_bytes;
}

void end_collection(struct collector *collector, struct collection collection)
{
    struct mutator *mutator = collector->manager.mutator;
    struct page_pool *pool = &collector->pool;
    mutator->reclaimed = (struct amount){mutator->born.objects - collector->survivors.objects,
                                         mutator->born.bytes - collector->survivors.bytes};
    if (has_begun(collector))
        resize_heap(&collector->sizing, pool, mutator,
                    collection.is_complete || collection.is_incremental);
    collector->next_is_full |= room_for_young(collector) < SMALLEST_NURSERY_BYTES;
    collector->pages_left = pool->used;
    collection.live_objects = collector->survivors.objects;
    collection.used_bytes = pool->used * PAGE_BYTES;
    collection.heap_bytes = pool->limit * PAGE_BYTES;
    mutator->resume(mutator, &collection);
}

void collect(struct collector *collector, bool full)
{
    collector->manager.mutator->pause(collector->manager.mutator);
    count_one(collector->manager.arena, COLLECTION);
    collector->next_is_full = false;
    collector->kind = full ? "full" : "nursery";
    (full ? collector->plan->collect_all : collector->plan->collect_young)(collector);
    end_collection(collector, (struct collection){collector->kind, .is_complete = full});
}

/* Before `begin` the budget follows the live data, so that the starting heap is the same for every
 * heap size. */
static void grow_for_warm_up(struct page_pool *pool)
{
    pool->limit = MAX(pool->limit, 2 * (pool->used + pool->copy_reserve));
}

void grow_or_give_up(struct collector *collector)
{
    struct page_pool *pool = &collector->pool;
    uint64_t most = is_warming_up(collector) ? UINT64_MAX : collector->sizing.most_pages;
    if (pool->limit >= most)
        arena_exhausted(pool->arena);
    pool->limit = MIN(pool->limit + divide_up(pool->limit, 4), most);
}

unsigned collect_for_request(struct collector *collector, unsigned failures)
{
    struct page_pool *pool = &collector->pool;
    unsigned most = collector->plan->parts & (LINES | DEFRAGMENTS) ? TRIED_LAST_RESORT : TRIED_ALL;
    if (failures == most && pool->buffer_reserve) {
        pool->buffer_reserve = 0;
        return failures;
    }
    if (failures == most || (collector->manager.never_collects && has_begun(collector))) {
        grow_or_give_up(collector);
        return failures;
    }
    bool full = failures || collector->next_is_full || !collector->plan->collect_young;
    bool is_last_resort = failures == TRIED_ALL;
    collector->is_cramped = is_last_resort || collector->next_is_full;
    uint64_t used_before = collector->pages_left; /* a failed request may have left garbage since */
    collect(collector, full);
    if (!full)
        return TRIED_YOUNG;
    if (is_warming_up(collector))
        grow_for_warm_up(pool);
    if (!is_last_resort || pool->used >= used_before) /* else it is worth another go */
        failures = MAX(failures + 1, TRIED_ALL);
    return pool_room(pool) < 0 ? collect_for_request(collector, failures) : failures;
}

void collector_begin(struct manager *manager)
{
    struct collector *collector = (struct collector *)manager;
    collector->pool.limit = collector->sizing.most_pages;
    collect_for_request(collector, TRIED_YOUNG);
    start_sizing(&collector->sizing, &collector->pool);
    pool_give_back_idle(&collector->pool);
}

bool collector_census(const struct manager *manager, struct census *census)
{
    const struct collector *collector = (const struct collector *)manager;
    const struct bump_range *ranges[] = {&collector->nursery, &collector->semispaces[0],
                                         &collector->semispaces[1], &collector->range};
    census->header_bytes = manager->payload_offset;
    pool_census(&collector->pool, census);
    large_census(&collector->large, census);
    for (size_t index = 0; index < G_N_ELEMENTS(ranges); index++)
        bump_census(ranges[index], census);
    if (collector->plan->parts & CELLS)
        cells_census(&collector->cells, census);
    if (collector->plan->parts & LINES)
        lines_census(&collector->lines, census);
    return true;
}

uint64_t room_in_cells(struct collector *collector, uint64_t bytes)
{
    if (bytes > MAX_SMALL_BYTES)
        return large_pages(bytes) * PAGE_BYTES;
    const struct size_class *class = class_for(&collector->cells, bytes);
    return (1U << class->block_shift) / class->cells_per_block;
}

static uint64_t least_room(struct manager *manager, const struct shape *shape)
{
    struct collector *collector = (struct collector *)manager;
    uint64_t bytes = object_bytes(collector, shape);
    if (bytes > MAX_SMALL_BYTES || collector->plan->parts & CELLS)
        return room_in_cells(collector, bytes);
    return collector->plan->parts & SEMISPACES ? 2 * bytes : bytes;
}

void collector_destroy(struct manager *manager)
{
    pool_free(&((struct collector *)manager)->pool);
    g_free(manager);
}

/* The nursery lies above all other objects, so the barrier's test is two comparisons. */
static void start_spaces(struct collector *collector, unsigned parts)
{
    struct page_pool *pool = &collector->pool;
    large_start(&collector->large, pool);
    if (parts & SEMISPACES) {
        bump_start(&collector->semispaces[0], pool, REGION_COPIED, 1);
        bump_start(&collector->semispaces[1], pool, REGION_COPIED, 1);
        collector->eden = collector->destination = &collector->semispaces[0];
    }
    if (parts & CELLS)
        cells_start(&collector->cells, pool, parts & GEOMETRIC ? GEOMETRIC_CELLS : MARKED_CELLS);
    if (parts & LINES)
        lines_start(&collector->lines, pool);
    if (parts & ONE_RANGE) {
        bump_start(&collector->range, pool, REGION_OBJECTS, 1);
        collector->eden = &collector->range;
    }
    if (parts & NURSERY) {
        bump_start(&collector->nursery, pool, REGION_COPIED, 1);
        collector->eden = &collector->nursery;
    }
    bump_start(&collector->gray, pool, REGION_METADATA, 1);
    remembered_start(collector);
}

void collector_start(struct collector *collector, const struct manager_setup *setup,
                     const struct plan *plan)
{
    enum { FIRST_WARM_UP_PAGES = 1024 };
    collector->manager =
        (struct manager){.arena = setup->arena,
                         .mutator = setup->mutator,
                         .payload_offset = setup->mutator->objects_have_header ? 0 : WORD_BYTES,
                         .allocate = plan->allocate,
                         .least_room = least_room,
                         .never_fragments = plan->parts & SEMISPACES,
                         .take_census = collector_census,
                         .begin = collector_begin,
                         .destroy = collector_destroy};
    collector->plan = plan;
    collector->mark_colour = COLOUR_UNIT;
    collector->sizing = plan_sizing(setup, plan->collect_young);
    collector->pool = (struct page_pool){
        .arena = setup->arena, .limit = FIRST_WARM_UP_PAGES, .most_idle = UINT64_MAX};
    if (has_begun(collector))
        start_sizing(&collector->sizing, &collector->pool);
    start_spaces(collector, plan->parts);
}

struct manager *collector_open(struct collector *collector)
{
    pool_open(&collector->pool);
    /* This leaves the stack its first page, and Immix its headroom. */
    finish_collection(collector);
    return &collector->manager;
}

struct manager *collector_create(const struct manager_setup *setup, const struct plan *plan)
{
    struct collector *collector = g_new0(struct collector, 1);
    collector_start(collector, setup, plan);
    return collector_open(collector);
}
