#include "collectors/spaces/large.h"

/* The fields of the prefix, as distances back from the object. */
enum { NEXT = 32, PREVIOUS = 24, PAGES = 16, MARK = 8, PREFIX_BYTES = NEXT };

const char *large_conflict(struct choices choices)
{
    return chosen_small_bytes(choices) % WORD_BYTES
               ? "objects take whole words, so large must be a multiple of 8"
               : NULL;
}

void large_start(struct large_heap *heap, struct page_pool *pool)
{
    region_start(&heap->region, pool, REGION_LARGE, 3); /* room for holes between objects */
}

uint64_t large_pages(uint64_t bytes)
{
    return pages_for(PREFIX_BYTES + bytes);
}

address large_allocate(struct large_heap *heap, uint64_t bytes, bool zeroed)
{
    struct arena *arena = heap->region.pool->arena;
    uint64_t pages = large_pages(bytes);
    if ((int64_t)pages > pool_room(heap->region.pool))
        return 0;
    address object = pages_acquire(&heap->region, pages, 1) + PREFIX_BYTES;
    if (zeroed && bytes >= FRESH_PAGES_BYTES)
        arena_refresh(arena, object - PREFIX_BYTES, pages * PAGE_BYTES);
    else if (zeroed)
        zero_words(arena, object, bytes);

    store64(arena, object - NEXT, heap->first);
    store64(arena, object - PREVIOUS, 0);
    store64(arena, object - PAGES, pages);
    store64(arena, object - MARK, false);
    if (heap->first)
        store64(arena, heap->first - PREVIOUS, object);
    heap->first = object;
    return object;
}

void large_free(struct large_heap *heap, address object)
{
    struct arena *arena = heap->region.pool->arena;
    invariant(object % PAGE_BYTES == PREFIX_BYTES);
    address next = load64(arena, object - NEXT);
    address previous = load64(arena, object - PREVIOUS);
    if (next)
        store64(arena, next - PREVIOUS, previous);
    if (previous)
        store64(arena, previous - NEXT, next);
    else
        heap->first = next;
    pages_release(&heap->region, object - PREFIX_BYTES, load64(arena, object - PAGES));
}

bool large_mark(struct large_heap *heap, address object)
{
    struct arena *arena = heap->region.pool->arena;
    invariant(object % PAGE_BYTES == PREFIX_BYTES && peek64(arena, object - MARK) <= true);
    if (load64(arena, object - MARK))
        return false;
    store64(arena, object - MARK, true);
    return true;
}

void large_clear_marks(struct large_heap *heap)
{
    struct arena *arena = heap->region.pool->arena;
    for (address object = heap->first; object; object = load64(arena, object - NEXT))
        store64(arena, object - MARK, false);
}

void large_sweep(struct large_heap *heap, bool keeps_marks)
{
    struct arena *arena = heap->region.pool->arena;
    for (address object = heap->first, next; object; object = next) {
        count_one(arena, LARGE_SWEEP);
        next = load64(arena, object - NEXT);
        if (!load64(arena, object - MARK))
            large_free(heap, object);
        else if (!keeps_marks)
            store64(arena, object - MARK, false);
    }
}

address large_next(struct large_heap *heap, address object)
{
    return load64(heap->region.pool->arena, object - NEXT);
}

void large_census(const struct large_heap *heap, struct census *census)
{
    census->storage += region_bytes(&heap->region);
    census->untouched += region_untouched_bytes(&heap->region);
}
