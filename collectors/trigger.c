/* Decides when a collector collects, and how much. */
#include "collectors/collector.h"

/* A request's `failures`. Each defragmenting collection that frees no page adds one more. */
enum { TRIED_YOUNG = 1, TRIED_ALL };

/* The bytes that the program can allocate before the next collection. */
static int64_t room_for_young(const struct collector *collector)
{
    int64_t room = pool_room(&collector->pool) * PAGE_BYTES;
    return collector->spaces[collector->plan->eden]->kind->is_evacuated
               ? room / 2
               : room + (int64_t)reusable_bytes(collector);
}

static void end_trial_if_spent(struct collector *collector, struct heap_trial *trial)
{
    struct page_pool *pool = &collector->pool;
    if (collecting_effort(pool->arena->operations) <= trial->most_effort)
        return;
    bool eden_fills_holes = !collector->spaces[collector->plan->eden]->kind->is_evacuated;
    trial->is_cut_short = true;
    trial->reachable_bytes = collector->survivors.bytes;
    trial->needed_pages = pool->used + pool->copy_reserve -
                          (eden_fills_holes ? reusable_bytes(collector) / PAGE_BYTES : 0);
    arena_exhausted(pool->arena);
}

void end_collection(struct collector *collector, struct collection collection)
{
    struct mutator *mutator = collector->manager.mutator;
    struct page_pool *pool = &collector->pool;
    invariant(collector->survivors.objects <= mutator->born.objects);
    mutator->reclaimed = (struct amount){mutator->born.objects - collector->survivors.objects,
                                         mutator->born.bytes - collector->survivors.bytes};
    if (has_begun(collector))
        resize_heap(&collector->sizing, pool, mutator,
                    collection.is_complete || collection.is_incremental);
    collector->next_is_full |= room_for_young(collector) < (int64_t)collector->least_nursery_bytes;
    collector->pages_left = pool->used;
    collection.keeps_soft_referents = collector->references.has_kept;
    collection.live_objects = collector->survivors.objects;
    collection.used_bytes_before = collector->pages_before * PAGE_BYTES;
    collection.used_bytes = pool->used * PAGE_BYTES;
    collection.heap_bytes = pool->limit * PAGE_BYTES;
    mutator->resume(mutator, &collection);
    if (SIMULATED && collector->sizing.trial && has_begun(collector) &&
        (collection.is_complete || collection.is_incremental))
        end_trial_if_spent(collector, collector->sizing.trial);
}

void collect(struct collector *collector, bool is_full)
{
    struct mutator *mutator = collector->manager.mutator;
    uint64_t traced_before = mutator->traced_bytes;
    mutator->pause(mutator);
    count_one(collector->manager.arena, COLLECTION);
    collector->next_is_full = false;
    collector->kind = is_full ? "full" : "nursery";
    collector->pages_before = collector->pool.used;
    collector->remembered = collector->young_bytes = 0;
    if (SIMULATED)
        prepare_references(collector, is_full);
    (is_full ? collector->plan->collect_all : collector->plan->collect_young)(collector);
    if (SIMULATED)
        process_references(collector);
    uint64_t promoted = mutator->traced_bytes - traced_before - collector->young_bytes;
    end_collection(collector, (struct collection){collector->kind, .is_complete = is_full,
                                                  .is_young = !is_full, .promoted_bytes = promoted,
                                                  .remembered = collector->remembered});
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
    struct sizing *sizing = &collector->sizing;
    if (SIMULATED && sizing->trial && !is_warming_up(collector) &&
        pool->limit >= sizing->most_pages)
        sizing->most_pages = sizing->trial->pages =
            MIN(pool->limit + sizing->trial->step_pages, sizing->most_trial_pages);
    uint64_t most = is_warming_up(collector) ? UINT64_MAX : sizing->most_pages;
    if (pool->limit >= most)
        arena_exhausted(pool->arena);
    pool->limit = MIN(pool->limit + divide_up(pool->limit, 4), most);
}

unsigned collect_when_full(struct collector *collector, unsigned failures)
{
    struct page_pool *pool = &collector->pool;
    unsigned most = TRIED_ALL + collector->defragmenting_tries;
    if (SIMULATED && failures == most && give_up_soft_referents(collector))
        failures = TRIED_YOUNG;
    if (failures == most && pool->buffer_reserve) {
        pool->buffer_reserve = 0;
        return failures;
    }
    if (failures == most || (collector->manager.never_collects && has_begun(collector))) {
        grow_or_give_up(collector);
        return failures;
    }
    bool is_full = failures || collector->next_is_full || !collector->plan->collect_young;
    bool is_last_resort = failures >= TRIED_ALL;
    collector->is_cramped = is_last_resort || collector->next_is_full;
    uint64_t used_before = collector->pages_left; /* a failed request may have left garbage since */
    collect(collector, is_full);
    if (!is_full)
        return TRIED_YOUNG;
    if (is_warming_up(collector))
        grow_for_warm_up(pool);
    failures = is_last_resort && pool->used >= used_before ? failures + 1 : TRIED_ALL;
    if (is_last_resort) /* only a new low is progress, so that the tries come to an end */
        collector->pages_left = MIN(pool->used, used_before);
    return pool_room(pool) < 0 ? collect_when_full(collector, failures) : failures;
}

address allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity)
{
    struct collector *collector = space->collector;
    address object;
    for (unsigned failures = 0; !(object = space->kind->allocate_slowly(space, shape, identity));)
        failures = collector->plan->trigger(collector, failures);
    if (is_born_old(collector->plan, space->index))
        add_survivor(collector, shape, 1);
    return object;
}

void collector_begin(struct manager *manager)
{
    struct collector *collector = (struct collector *)manager;
    collector->pool.limit = collector->sizing.most_pages;
    collect_when_full(collector, TRIED_YOUNG);
    start_sizing(&collector->sizing, &collector->pool);
    pool_give_back_idle(&collector->pool);
}
