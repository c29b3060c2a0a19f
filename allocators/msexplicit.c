/* MSExplicit (Hertz and Berger, 2005): mark-sweep's allocator with free in place of collection, to
 * tell the allocator's effects from the collector's. Objects need no header, since their block
 * knows their size. */
#include "collectors/spaces/cells.h"
#include "sim/interface/manager.h"

#include <glib.h>

#define OPERATIONS(X) X(CELL_MALLOC) /* explicit allocation from a size class */

DEFINE_OPERATIONS(OPERATIONS)

struct msexplicit {
    struct manager manager;
    uint64_t most_small_bytes;
    struct cell_heap cells;
    struct large_heap large;
    struct page_pool pool;
};

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    (void)identity;
    struct msexplicit *heap = (struct msexplicit *)manager;
    uint64_t bytes = shape->padded_bytes;
    if (unlikely(bytes > heap->most_small_bytes))
        return large_allocate(&heap->large, bytes, shape->zeroed);

    count_one(manager->arena, CELL_MALLOC);
    struct size_class *class = class_for(&heap->cells, bytes);
    if (unlikely(!class->free))
        cells_refill(&heap->cells, class, true);
    address cell = cell_take(manager->arena, &heap->cells, class);
    if (shape->zeroed)
        zero_words(manager->arena, cell, bytes);
    return cell;
}

static void release(struct manager *manager, address object)
{
    struct msexplicit *heap = (struct msexplicit *)manager;
    if (unlikely(object >= heap->large.region.base))
        large_free(&heap->large, object);
    else
        cell_free(&heap->cells, object);
}

static address resize(struct manager *manager, address object, uint64_t bytes)
{
    struct msexplicit *heap = (struct msexplicit *)manager;
    bytes = align_up(bytes, WORD_BYTES);
    bool stays = large_holds(&heap->large, object) && bytes > heap->most_small_bytes &&
                 large_resize(&heap->large, object, bytes, bytes, false) == RESIZED;
    return stays ? object : 0;
}

static bool take_census(const struct manager *manager, struct census *census)
{
    const struct msexplicit *heap = (const struct msexplicit *)manager;
    pool_census(&heap->pool, census);
    cells_census(&heap->cells, census);
    large_census(&heap->large, census);
    return true;
}

static void destroy(struct manager *manager)
{
    pool_free(&((struct msexplicit *)manager)->pool);
    g_free(manager);
}

static struct manager *create(const struct manager_setup *setup)
{
    struct msexplicit *heap = g_new0(struct msexplicit, 1);
    heap->manager = (struct manager){.arena = setup->arena,
                                     .mutator = setup->mutator,
                                     .allocate = allocate,
                                     .free = release,
                                     .resize = resize,
                                     .take_census = take_census,
                                     .destroy = destroy};
    /* With no heap size to bound them, idle pages are bounded as Lea bounds its top chunk. */
    heap->pool = (struct page_pool){
        .arena = setup->arena, .limit = INT64_MAX, .most_idle = FRESH_PAGES_BYTES / PAGE_BYTES};
    heap->most_small_bytes = chosen_small_bytes(choices_of(setup->type));
    cells_start(&heap->cells, &heap->pool, UNMARKED_CELLS, heap->most_small_bytes);
    large_start(&heap->large, &heap->pool);
    pool_open(&heap->pool);
    return &heap->manager;
}

DEFINE_MANAGER(msexplicit, .name = "msexplicit", .rank = 20, .kind = ALLOCATOR,
               .summary = "mark-sweep's size classes, with free", .create = create,
               .options = OPTION_ARRAY(LARGE_OPTION), .operations = own_operations,
               .conflict = large_conflict)
