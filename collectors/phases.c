/* What each space does before and after a trace.
 *
 * Every collection empties the nursery, so afterwards no field points into it. Large objects are
 * born old, unless marks are sticky. */
#include "collectors/barriers/remembered.h"
#include "collectors/collector.h"

#include <glib.h>

enum { HEADROOM_PERCENT = 2, LEAST_HEADROOM_PAGES = 2 * LINE_BLOCK_BYTES / PAGE_BYTES };

void treat(struct collector *collector, const struct region *region, enum treatment treatment)
{
    unsigned shift = collector->manager.arena->granule_shift;
    memset(&collector->treatments[region->base >> shift], treatment,
           region->page_count * PAGE_BYTES >> shift);
}

static bool has(const struct collector *collector, enum part part)
{
    return collector->plan->parts & part;
}

static void treat_nursery(struct collector *collector, bool marks)
{
    enum treatment to_cell = marks ? COPY_TO_MARKED_CELL : COPY_TO_CELL;
    if (has(collector, NURSERY))
        treat(collector, &collector->nursery.region,
              has(collector, CELLS)   ? to_cell
              : has(collector, LINES) ? COPY_TO_LINES
                                      : COPY);
}

static void treat_by_marks(struct collector *collector, enum treatment lines_treatment)
{
    treat(collector, &collector->large.region, MARK_LARGE);
    if (has(collector, CELLS))
        treat(collector, &collector->cells.blocks.region, MARK_CELL);
    if (has(collector, LINES))
        treat(collector, &collector->lines.blocks.region, lines_treatment);
    treat_nursery(collector, true);
}

static void set_headroom(struct collector *collector, uint64_t pages)
{
    collector->pool.copy_reserve += pages - collector->headroom;
    collector->headroom = pages;
}

/* What is kept for defragmenting, which copying the young may not use. */
static uint64_t least_headroom(const struct collector *collector)
{
    return MAX(collector->pool.limit * HEADROOM_PERCENT / 100, LEAST_HEADROOM_PAGES);
}

void prepare_young(struct collector *collector)
{
    set_headroom(collector, MIN(collector->headroom, least_headroom(collector)));
    collector->pages_before = collector->lines.blocks.region.used_pages;
    if (has(collector, STICKY_MARKS))
        treat_by_marks(collector, COMPACT_LINES);
    else
        treat_nursery(collector, false);
}

/* Immix defragments when the allocator could not use all the free lines, or when the last
 * collection left too little room. */
static enum treatment prepare_lines(struct collector *collector)
{
    bool defragments = collector->lines.recyclable || collector->is_cramped;
    set_headroom(collector, 0);
    /* A heap that has lost its headroom could never win it back, so for now it may overdraw. */
    int64_t lacking = (int64_t)least_headroom(collector) - pool_room(&collector->pool);
    if (collector->is_cramped && lacking > 0)
        set_headroom(collector, -lacking);
    uint64_t spare_bytes = MAX(pool_room(&collector->pool), 0) * PAGE_BYTES;
    lines_clear(&collector->lines, defragments ? spare_bytes : 0, collector->is_cramped);
    collector->mark_colour ^= COLOUR_MASK;
    return defragments ? DEFRAGMENT_LINES : MARK_LINES;
}

static void flip_semispaces(struct collector *collector)
{
    struct bump_range *from = collector->destination;
    collector->destination = &collector->semispaces[from == &collector->semispaces[0]];
    if (collector->eden == from)
        collector->eden = collector->destination;
    treat(collector, &from->region, COPY);
}

void prepare_all(struct collector *collector)
{
    collector->survivors = (struct amount){0};
    collector->pages_before = UINT64_MAX;
    remembered_clear(collector);
    if (has(collector, STICKY_MARKS))
        large_clear_marks(&collector->large);
    if (has(collector, SEMISPACES))
        flip_semispaces(collector);
    if (has(collector, CELLS))
        cells_clear_marks(&collector->cells);
    treat_by_marks(collector, has(collector, LINES) ? prepare_lines(collector) : IGNORE);
}

static bool was_treated(const struct collector *collector, const struct region *region)
{
    return region->base &&
           collector->treatments[region->base >> collector->manager.arena->granule_shift];
}

/* With sticky marks the young survivors are copied, so the room that they took is kept for the
 * next. */
static void finish_lines(struct collector *collector)
{
    uint64_t used = collector->lines.blocks.region.used_pages;
    uint64_t copied = has(collector, STICKY_MARKS) ? used - MIN(used, collector->pages_before) : 0;
    if (was_treated(collector, &collector->lines.blocks.region))
        collector->reusable_bytes = lines_survey(&collector->lines);
    set_headroom(collector, 0);
    uint64_t spare = MAX(pool_room(&collector->pool), 0);
    uint64_t least = MIN(least_headroom(collector), spare);
    set_headroom(collector, least + MIN(copied + copied / 4, (spare - least) / 2));
}

/* Blocks seldom empty, so without a share of the free memory kept for them, the buffers would in
 * time have no page to grow into, and every few allocations would start a collection. */
static void reserve_for_buffers(struct collector *collector)
{
    struct page_pool *pool = &collector->pool;
    uint64_t room = MAX(pool_room(pool), 0);
    uint64_t share = (room + collector->reusable_bytes / PAGE_BYTES) /
                     (collector->plan->buffers_births ? 4 : 32);
    pool->buffer_reserve = pool->buffers + MIN(share, room);
}

void finish_collection(struct collector *collector)
{
    collector->pool.buffer_reserve = 0;
    struct bump_range *copied[] = {&collector->nursery, &collector->semispaces[0],
                                   &collector->semispaces[1]};
    for (size_t index = 0; index < G_N_ELEMENTS(copied); index++)
        bump_cut(copied[index], was_treated(collector, &copied[index]->region)
                                    ? copied[index]->region.base
                                    : copied[index]->cursor);
    remembered_clear(collector);
    bump_resize(&collector->gray, 1);
    if (was_treated(collector, &collector->large.region))
        large_sweep(&collector->large, has(collector, STICKY_MARKS));
    if (was_treated(collector, &collector->cells.blocks.region))
        collector->reusable_bytes = cells_release_unmarked(&collector->cells);
    if (has(collector, LINES))
        finish_lines(collector);
    if (has(collector, STICKY_MARKS) && !has(collector, NURSERY))
        reserve_for_buffers(collector);
    memset(collector->treatments, IGNORE, sizeof collector->treatments);
}

void trace_all(struct collector *collector)
{
    prepare_all(collector);
    trace(collector);
    finish_collection(collector);
}

void trace_young(struct collector *collector)
{
    prepare_young(collector);
    trace(collector);
    finish_collection(collector);
}
