/* Blocks of 512 bytes and up, each aligned to its size, a power of two. Those under a page share
 * one with others of their size. A byte for each page says what size of block lies there, so any
 * address leads to its block's header. */
#ifndef COLLECTORS_SPACES_BLOCKS_H
#define COLLECTORS_SPACES_BLOCKS_H

#include "collectors/spaces/pages.h"

enum { SMALLEST_BLOCK_SHIFT = 9, MAX_SIDE_TABLES = 3 };

/* The header: four 32-bit fields. The user of a block owns the last two. */
enum {
    BLOCK_NEXT = 0,
    BLOCK_PREVIOUS = 4,
    BLOCK_FREE = 8,
    BLOCK_CLASS = 12,
    BLOCK_HEADER_BYTES = 16
};

#define SPARE_BLOCK UINT32_MAX /* BLOCK_CLASS of an unused block on a shared page */

/* Metadata of so many bytes for each page, which grows and shrinks with the space. */
struct side_table {
    struct region region;
    uint64_t bytes_per_page;
};

struct block_heap {
    struct arena *arena;
    struct region region;
    address spares[PAGE_SHIFT];                /* lists of unused blocks under a page, by shift */
    struct side_table tables[MAX_SIDE_TABLES]; /* the first holds the blocks' shifts */
    unsigned table_count;
};

void blocks_start(struct block_heap *heap, struct page_pool *pool);

/* Adds a side table, and returns its address. A new block's part of it is zero, provided that users
 * clear that part before they release a block. */
address blocks_add_table(struct block_heap *heap, uint64_t bytes_per_page);

/* Returns a block of two to the `shift` bytes; or, unless it `overdraws`, 0 if the budget has no
 * room. */
address block_acquire(struct block_heap *heap, unsigned shift, bool overdraws);
void block_release(struct block_heap *heap, address block, unsigned shift);

/* The highest block in use that ends at or below `above`, or 0. */
address block_below(struct block_heap *heap, address above);

static inline address blocks_top(const struct block_heap *heap)
{
    return heap->region.base + heap->region.used_top * PAGE_BYTES;
}

address block_next(struct block_heap *heap, address block);
void block_list_push(struct block_heap *heap, address *list, address block);
void block_list_remove(struct block_heap *heap, address *list, address block);

INLINE address shift_entry(const struct block_heap *heap, address inside)
{
    return heap->tables[0].region.base + (inside - heap->region.base) / PAGE_BYTES;
}

INLINE address block_of(struct block_heap *heap, address inside)
{
    unsigned shift = load8(heap->arena, shift_entry(heap, inside));
    invariant(shift >= SMALLEST_BLOCK_SHIFT);
    return inside >> shift << shift;
}

#endif
