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
    uint32_t object;   /* its number in the trace */
    uint32_t site;     /* kept after the free, for reports */
    uint32_t incoming; /* the first of the pointers to it */
    uint32_t outgoing; /* how many pointers it holds */
    union {
        struct block *next_free;
        uint64_t birth; /* how many blocks were allocated before it */
    };
    uint16_t thread; /* Valgrind's number of the one that allocated it */
    uint8_t class_number, size_class;
    bool was_used; /* it is allocated, or has been */
    bool holds_frames, is_marked;
};

/* A chunk holds blocks of one size, or a part of one large block. */
struct chunk {
    struct block *blocks;
    uint64_t reciprocal; /* of the blocks' spacing, times 2^32; 0 for a large block */
};

extern struct chunk *chunks;
extern Word allocated_blocks;

void heap_open(void);

/* Returns null if there is no room. `alignment` is a power of two. */
struct block *heap_allocate(SizeT bytes, SizeT alignment);
/* Makes a large block into a larger one where it is, if its class has the room. */
bool heap_can_grow(const struct block *block, SizeT bytes, SizeT alignment);
void heap_grow(struct block *block, SizeT bytes);

void heap_free(struct block *block);

void visit_blocks(void (*visit)(struct block *block));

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

/* How much of an access that starts in a block lies inside it. */
ALWAYS_INLINE SizeT clipped(const struct block *block, Addr address, SizeT bytes)
{
    return SMALLER(bytes, block->start + block->bytes - address);
}

/* An address has 47 bits, and programs keep tags, counts and the bits of a NaN above them. */
ALWAYS_INLINE Addr without_tag(Addr word)
{
    return word & ((UINT64_C(1) << 47) - 1);
}

ALWAYS_INLINE bool is_heap_address(Addr word)
{
    return without_tag(word) - HEAP_START < HEAP_BYTES;
}

#endif
