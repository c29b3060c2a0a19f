/* Takes a plan's spaces and its barrier through the steps before and after a trace. */
#include "collectors/collector.h"

void condemn(struct space *space, const struct region *region)
{
    struct collector *collector = space->collector;
    unsigned shift = collector->manager.arena->granule_shift;
    invariant(region->base >= space->base && !collector->condemned[region->base >> shift]);
    memset(&collector->condemned[region->base >> shift], (int)space->index + 1,
           region->page_count * PAGE_BYTES >> shift);
}

static void clear_barrier(struct collector *collector)
{
    const struct barrier_entry *barrier = &collector->plan->barrier;
    if (barrier->kind && barrier->kind->clear)
        barrier->kind->clear(part_of(collector, barrier->offset));
}

static void prepare_spaces(struct collector *collector, bool is_full)
{
    invariant(is_empty(&collector->gray));
    for (unsigned index = 0; index < collector->space_count; index++) {
        struct space *space = collector->spaces[index];
        invariant(!space->is_traced);
        space->is_traced = is_full || space->is_sticky || space->kind->is_young;
        if (space->kind->prepare)
            space->kind->prepare(space, is_full);
    }
}

void prepare_young(struct collector *collector)
{
    prepare_spaces(collector, false);
}

void prepare_all(struct collector *collector)
{
    collector->survivors = (struct amount){0};
    clear_barrier(collector);
    prepare_spaces(collector, true);
}

/* Blocks seldom empty, so without a share of the free memory kept for them, the buffers would in
 * time have no page to grow into, and every few allocations would start a collection. */
static void reserve_for_buffers(struct collector *collector)
{
    struct page_pool *pool = &collector->pool;
    uint64_t room = MAX(pool_room(pool), 0);
    uint64_t share = (room + reusable_bytes(collector) / PAGE_BYTES) / collector->buffer_share;
    pool->buffer_reserve = pool->buffers + MIN(share, room);
}

static void release(struct space *space)
{
    if (space->kind->release)
        space->kind->release(space);
    space->is_traced = false;
}

/* What was evacuated, the buffers and the stack give their pages back first, because the other
 * spaces size their reserves by the room that they find. */
void finish_collection(struct collector *collector)
{
    invariant(is_empty(&collector->gray));
    collector->pool.buffer_reserve = 0;
    for (unsigned index = collector->space_count; index--;)
        if (collector->spaces[index]->kind->is_evacuated)
            release(collector->spaces[index]);
    clear_barrier(collector);
    bump_resize(&collector->gray, 1);
    for (unsigned index = 0; index < collector->space_count; index++)
        if (!collector->spaces[index]->kind->is_evacuated)
            release(collector->spaces[index]);
    if (collector->buffer_share)
        reserve_for_buffers(collector);
    memset(collector->condemned, 0, sizeof collector->condemned);
}
