/* Immix's space (Blackburn and McKinley, 2008): bump allocation into the free lines of blocks. A
 * byte for each line counts the live objects on it, so it serves tracing and counting alike.
 *
 * A block is allocated into once between surveys, so lines with a count of zero that the allocator
 * has passed are not handed out again. Lines are counted exactly, not conservatively. */
#ifndef COLLECTORS_SPACES_LINES_H
#define COLLECTORS_SPACES_LINES_H

#include "collectors/spaces/blocks.h"

enum {
    LINE_BYTES = 256,
    LINE_BLOCK_SHIFT = 15,
    LINE_BLOCK_BYTES = 1 << LINE_BLOCK_SHIFT,
    BLOCK_LINES = LINE_BLOCK_BYTES / LINE_BYTES
};

struct hole {
    address cursor, limit;
};

struct line_heap {
    struct hole hole;
    struct hole overflow; /* a clean block, for objects over a line that the hole cannot take */
    address recyclable;   /* list of the blocks with free lines that are yet to be allocated into */
    address counts;
    struct block_heap blocks;

    /* For the census: the bytes of the objects that lines count, of those allocated since the last
     * survey that they do not, and of what was then unused in live lines. */
    uint64_t counted_bytes, young_bytes, unused_bytes;
};

void lines_start(struct line_heap *heap, struct page_pool *pool);

/* Unless `overdraws`, it returns 0 if the budget forbids it. */
address lines_allocate_slowly(struct line_heap *heap, uint64_t bytes, bool overdraws);

/* Before a full trace, which can then allocate only in clean blocks. Picks for evacuation the
 * blocks with the most holes, or the `emptiest`, whose live lines fit in `spare_bytes`. */
void lines_clear(struct line_heap *heap, uint64_t spare_bytes, bool emptiest);

/* Releases the empty blocks and lists the recyclable ones. Returns their free lines' bytes. */
uint64_t lines_survey(struct line_heap *heap);

void lines_census(const struct line_heap *heap, struct census *census);

INLINE address hole_take(struct hole *hole, uint64_t bytes)
{
    address start = hole->cursor;
    if (unlikely(start + bytes > hole->limit))
        return 0;
    hole->cursor += bytes;
    return start;
}

INLINE address lines_allocate(struct line_heap *heap, uint64_t bytes, bool overdraws)
{
    address object = hole_take(&heap->hole, bytes);
    return likely(object) ? object : lines_allocate_slowly(heap, bytes, overdraws);
}

INLINE address line_count_at(const struct line_heap *heap, address inside)
{
    return heap->counts + (inside - heap->blocks.region.base) / LINE_BYTES;
}

INLINE void lines_count(struct arena *arena, struct line_heap *heap, address object, uint64_t bytes,
                        int change)
{
    if (SIMULATED)
        heap->counted_bytes += change * bytes;
    address last = line_count_at(heap, object + bytes - 1);
    for (address at = line_count_at(heap, object); at <= last; at++) {
        count_one(arena, LINE_COUNT);
        store8(arena, at, load8(arena, at) + change);
    }
}

INLINE bool is_being_evacuated(struct arena *arena, address object)
{
    return load32(arena, (object & -(address)LINE_BLOCK_BYTES) + BLOCK_CLASS);
}

#endif
