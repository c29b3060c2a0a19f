/* A space of fixed blocks: the free list, and how an object is made of blocks from it. Its objects
 * are in pieces, so it is its plan's only space, and the plan marks and sweeps it. */
#ifndef COLLECTORS_SPACES_FIXED_HEAP_H
#define COLLECTORS_SPACES_FIXED_HEAP_H

#include "collectors/incremental.h"
#include "collectors/spaces/fixed_layout.h"

struct block_size {
    uint32_t bytes, shift;
    uint32_t word_shift;  /* a block holds two to this many pointers */
    uint32_t field_bytes; /* of a chain's block, before the link */
};

enum { FOUR_WORDS, EIGHT_WORDS, SIXTEEN_WORDS };
enum { FLAT_IF_POSSIBLE, ALWAYS_TREES };

#define FIXED_BLOCK_OPTIONS(X)                                                                     \
    X(EIGHT_WORDS, "words", {"4", "8", "16"}) X(FLAT_IF_POSSIBLE, "arrays", {"flat", "tree"})

/* The whole of its plan's struct. */
struct fixed_heap {
    struct incremental incremental;
    struct space space; /* its `reusable_bytes` are those of the free blocks */
    struct block_size size;
    bool makes_flat_arrays;
    uint32_t marked;       /* PARITY or 0 */
    address cursor, limit; /* the run being allocated from */
    address free_runs;
    address unswept; /* the sweep has yet to see the blocks below this */
    struct region blocks, descriptors;
};

INLINE struct collector *collector_in(struct fixed_heap *heap)
{
    return &heap->incremental.collector;
}

INLINE address descriptor_of(const struct fixed_heap *heap, address block)
{
    return heap->descriptors.base +
           ((block - heap->blocks.base) >> heap->size.shift) * sizeof(uint32_t);
}

/* For the manager's `allocate` and `least_room`. */
address allocate_in_blocks(struct manager *manager, const struct shape *shape, uint64_t identity);
uint64_t room_in_blocks(struct manager *manager, const struct shape *shape);

/* Puts adjacent blocks, perhaps none, at the head of the free list. */
void add_free_run(struct fixed_heap *heap, address start, address end);

/* Makes the free list anew, without the pages that are all free. */
void release_free_pages(struct fixed_heap *heap);

void fixed_space_start(struct space *space, struct choices choices);
void fixed_space_census(const struct space *space, struct census *census);

static const struct space_kind fixed_block_kind = {.start = fixed_space_start,
                                                   .take_census = fixed_space_census};

#endif
