#include "collectors/spaces/large.h"

#include <glib.h>

/* The fields of the prefix, as distances back from the object. PAGES has the number that the object
 * has, and above ROOM_SHIFT the number set aside after them. */
enum { NEXT = 32, PREVIOUS = 24, PAGES = 16, MARK = 8, PREFIX_BYTES = NEXT, ROOM_SHIFT = 32 };

/* Of an object's pages: set aside as it moves, and left unused before it is copied to fewer. */
enum { ROOM_SHARE = 4 };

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
    uint64_t room = heap->wanted_room;
    heap->wanted_room = 0;
    address object = pages_acquire_with_room(&heap->region, pages, room) + PREFIX_BYTES;
    if (zeroed && bytes >= FRESH_PAGES_BYTES)
        arena_refresh(arena, object - PREFIX_BYTES, pages * PAGE_BYTES);
    else if (zeroed)
        zero_words(arena, object, bytes);

    store64(arena, object - NEXT, heap->first);
    store64(arena, object - PREVIOUS, 0);
    store64(arena, object - PAGES, room << ROOM_SHIFT | pages);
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
    uint64_t word = load64(arena, object - PAGES), pages = (uint32_t)word;
    if (word >> ROOM_SHIFT)
        pages_drop_room(&heap->region, object - PREFIX_BYTES + pages * PAGE_BYTES,
                        word >> ROOM_SHIFT);
    pages_release(&heap->region, object - PREFIX_BYTES, pages);
}

/* Returns false, having given up the object's room, if the pages after it are another's. */
static bool add_pages(struct large_heap *heap, address object, uint64_t word, uint64_t count)
{
    uint64_t pages = (uint32_t)word, room = word >> ROOM_SHIFT;
    address end = object - PREFIX_BYTES + pages * PAGE_BYTES;
    uint64_t dropped = MIN(room, count);
    if (dropped)
        pages_drop_room(&heap->region, end, dropped);
    bool is_added = pages_extend(&heap->region, end, count);
    store64(heap->region.pool->arena, object - PAGES,
            (room - dropped) << ROOM_SHIFT | (pages + (is_added ? count : 0)));
    return is_added;
}

enum resizing large_resize(struct large_heap *heap, address object, uint64_t old_bytes,
                           uint64_t bytes, bool zeroed)
{
    struct arena *arena = heap->region.pool->arena;
    uint64_t word = load64(arena, object - PAGES);
    uint64_t had = (uint32_t)word, pages = large_pages(bytes);
    if (pages < had - had / ROOM_SHARE)
        return MUST_MOVE;
    if (pages > had && (int64_t)(pages - had) > pool_room(heap->region.pool))
        return OVER_BUDGET;
    if (pages > had && !add_pages(heap, object, word, pages - had)) {
        heap->wanted_room = pages - had < pages / ROOM_SHARE ? pages / ROOM_SHARE : 0;
        return MUST_MOVE;
    }
    if (!zeroed || bytes <= old_bytes)
        return RESIZED;
    address start = object + old_bytes, end = object + bytes;
    if (end - start >= FRESH_PAGES_BYTES) {
        end = align_up(start, PAGE_BYTES);
        arena_refresh(arena, end, align_up(object + bytes, PAGE_BYTES) - end);
    }
    if (start < end)
        zero_words(arena, start, end - start);
    return RESIZED;
}

bool large_is_marked(const struct large_heap *heap, address object)
{
    return peek64(heap->region.pool->arena, object - MARK);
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
