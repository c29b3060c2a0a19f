/* Immix's heap (Blackburn and McKinley, 2008): bump allocation into the free lines of blocks. A
 * byte for each line counts the live objects on it, so it serves tracing and counting alike.
 *
 * A block is allocated into once between surveys, so lines with a count of zero that the allocator
 * has passed are not handed out again. Lines are counted exactly, not conservatively. */
#ifndef COLLECTORS_SPACES_LINES_H
#define COLLECTORS_SPACES_LINES_H

#include "collectors/spaces/blocks.h"

enum {
    LEAST_BLOCK_LINES = WORD_BYTES, /* their counts are read a word at a time */
    MOST_BLOCK_LINES = 1024,        /* and summed in bytes */
    MOST_LINE_BYTES = 1024          /* so that a byte can count the objects on a line */
};

/* Free lines that follow each other. */
struct hole {
    address cursor, limit;
};

struct line_heap {
    struct hole hole;
    struct hole overflow; /* a clean block, for objects over a line that the hole cannot take */
    address recyclable;   /* list of the blocks with free lines that are yet to be allocated into */
    address counts;
    uint64_t turn;                    /* which of the equally full blocks are evacuated next */
    unsigned line_shift, block_shift; /* a line and a block have two to the power of these bytes */
    struct block_heap blocks;

    /* For the census: the bytes of the objects that lines count, of those allocated since the last
     * survey that they do not, and of what was then unused in live lines. */
    uint64_t counted_bytes, young_bytes, unused_bytes;
};

void lines_start(struct line_heap *heap, struct page_pool *pool, unsigned line_shift,
                 unsigned block_shift);

/* Finds room for an object that the current hole cannot take. Unless it `overdraws`, it returns 0
 * if that needs a block and the budget has no room. */
address lines_allocate_slowly(struct line_heap *heap, uint64_t bytes, bool overdraws);

/* Zeroes the counts before a full trace, which can then allocate only in clean blocks. Picks for
 * evacuation the blocks with the most holes, or the `emptiest`, whose live lines fit in
 * `spare_bytes`. */
void lines_clear(struct line_heap *heap, uint64_t spare_bytes, bool emptiest);

/* Releases the empty blocks and lists the recyclable ones. Returns their free lines' bytes. */
uint64_t lines_survey(struct line_heap *heap);

void lines_census(const struct line_heap *heap, struct census *census);

INLINE uint64_t line_bytes(const struct line_heap *heap)
{
    return UINT64_C(1) << heap->line_shift;
}

INLINE uint64_t line_block_bytes(const struct line_heap *heap)
{
    return UINT64_C(1) << heap->block_shift;
}

/* Returns 0 if the hole is too small. */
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
    return heap->counts + ((inside - heap->blocks.region.base) >> heap->line_shift);
}

/* Adds `change`, which is 1 or -1, to the count of each line that the object lies on. */
INLINE void lines_count(struct arena *arena, struct line_heap *heap, address object, uint64_t bytes,
                        int change)
{
    if (SIMULATED)
        heap->counted_bytes += change * bytes;
    invariant(object >> heap->block_shift == (object + bytes - 1) >> heap->block_shift);
    address last = line_count_at(heap, object + bytes - 1);
    for (address at = line_count_at(heap, object); at <= last; at++) {
        count_one(arena, LINE_COUNT);
        invariant(peek8(arena, at) != (change > 0 ? UINT8_MAX : 0));
        store8(arena, at, load8(arena, at) + change);
    }
}

INLINE bool is_being_evacuated(struct arena *arena, const struct line_heap *heap, address object)
{
    return load32(arena, (object >> heap->block_shift << heap->block_shift) + BLOCK_CLASS);
}

#endif
