/* Where an object's bytes are among its fixed blocks. Offsets here count from the manager's header.
 *
 * A record is a chain: the last word of each block links to the next. An array's first block is
 * half header, and half its elements or the links of a tree, whose other blocks are all links or
 * all elements. A flat array is adjacent blocks. */
#ifndef COLLECTORS_FIXED_LAYOUT_H
#define COLLECTORS_FIXED_LAYOUT_H

#include "allocators/accesses.h"

/* The header's flags hold an array's depth: the links from its first block to a leaf; 0 if flat. */
enum { DEPTH_MASK = 31 };

struct block_size {
    uint32_t bytes, shift;
    uint32_t word_shift;  /* a block holds two to this many pointers */
    uint32_t field_bytes; /* of a chain's block, before the link */
};

/* Both are for offsets past the fields of a first block, or its header half. */
INLINE struct piece walk_chain(struct arena *arena, struct block_size size, address block,
                               uint32_t offset, bool is_charged)
{
    uint32_t links = known_quotient(offset, size.field_bytes);
    uint32_t within = offset - links * size.field_bytes;
    count_many(arena, FIXED_LINK, is_charged * links);
    do
        block = read_reference(arena, block + size.field_bytes, is_charged);
    while (--links);
    return (struct piece){block + within, size.field_bytes - within};
}

INLINE struct piece walk_array(struct arena *arena, struct block_size size, address block,
                               uint64_t offset, bool is_charged)
{
    uint32_t half = size.bytes / 2;
    count_many(arena, FIXED_INDEX, is_charged);
    unsigned depth =
        (is_charged ? load64(arena, block) : *(raw64 *)(arena->memory + block)) & DEPTH_MASK;
    if (!depth)
        return (struct piece){block + offset, UINT64_MAX / 2};
    count_many(arena, FIXED_LEVEL, is_charged * depth);
    uint64_t leaf = (offset - half) >> size.shift;
    uint64_t within = (offset - half) & (size.bytes - 1);
    block += half;
    while (depth--) {
        uint64_t index = leaf >> depth * size.word_shift & ((1 << size.word_shift) - 1);
        block = read_reference(arena, block + index * pointer_bytes(arena), is_charged);
    }
    return (struct piece){block + within, size.bytes - within};
}

#endif
