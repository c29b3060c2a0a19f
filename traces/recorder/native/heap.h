/* The heap that a recorded native program gets in place of malloc's.
 *
 * It is built to answer "which block holds this address?" in two loads. It lies far from any
 * likely integer or text, and new blocks are zero, so that only pointers look like pointers. */
#ifndef TRACES_RECORDER_NATIVE_HEAP_H
#define TRACES_RECORDER_NATIVE_HEAP_H

#include "traces/recorder/system.h"

#define HEAP_START UINT64_C(0x1d8000000000)
#define HEAP_BYTES (UINT64_C(256) << 30)

enum { CHUNK_BITS = 16, CHUNK_BYTES = 1 << CHUNK_BITS };

struct block {
    Addr start;
    SizeT bytes;       /* as requested; 0 while the block is free */
    uint32_t object;   /* 0 if the block was never allocated */
    uint32_t site;     /* kept after the free, for reports */
    uint32_t incoming; /* the first of the pointers to it */
    uint32_t outgoing; /* how many pointers it holds */
    struct block *next_free;
    uint32_t size_class;
};

/* A chunk holds blocks of one size, or a part of one large block. */
struct chunk {
    struct block *blocks;
    uint64_t reciprocal; /* of the blocks' spacing, times 2^32; 0 for a large block */
};

extern struct chunk *chunks;

void heap_open(void);

/* Returns null if there is no room. `alignment` is a power of two. */
struct block *heap_allocate(SizeT bytes, SizeT alignment);
void heap_free(struct block *block);

/* Copies what fits into a new block. Pages that were never written still cost no memory. */
void heap_copy(const struct block *to, const struct block *from);

/* The block, free or not, in whose place an address of the heap lies; null if there is none. */
ALWAYS_INLINE struct block *block_near(Addr address)
{
    const struct chunk *chunk = &chunks[(address - HEAP_START) >> CHUNK_BITS];
    return chunk->blocks ? chunk->blocks + (address % CHUNK_BYTES * chunk->reciprocal >> 32) : NULL;
}

/* The allocated block that any value points into, or null. */
ALWAYS_INLINE struct block *block_at(Addr value)
{
    struct block *block = value - HEAP_START < HEAP_BYTES ? block_near(value) : NULL;
    return block && value - block->start < block->bytes ? block : NULL;
}

#endif
