/* The chunks and bins of Lea's allocator.
 *
 * A chunk has four fields of the trace's pointer size: the size of the chunk before, valid only
 * while that one is free and else part of its payload; its own size and flags; and, only while it
 * is free, two links where the payload would start. A bin is a ring through a false chunk that has
 * only the links. */
#ifndef ALLOCATORS_LEA_CHUNKS_H
#define ALLOCATORS_LEA_CHUNKS_H

#include "sim/interface/arena.h"

#define OPERATIONS(X)                                                                              \
    X(LEA_QUICK_MALLOC)                                                                            \
    X(LEA_MALLOC) /* any other */                                                                  \
    X(LEA_QUICK_FREE)                                                                              \
    X(LEA_FREE)        /* a chunk is merged with its neighbours */                                 \
    X(LEA_EMPTY_QUICK) /* the quick lists are emptied */                                           \
    X(LEA_MERGE_QUICK) /* each chunk on them */                                                    \
    X(LEA_CLEAR)       /* a long payload is zeroed, as by memset */                                \
    X(LEA_CLEAR_LINE)                                                                              \
    X(LEA_CARVE) /* a small chunk comes off the last remainder */                                  \
    X(LEA_UNLINK)                                                                                  \
    X(LEA_SORT)   /* an unsorted chunk goes into its bin */                                        \
    X(LEA_SEARCH) /* a look through the later bins */                                              \
    X(LEA_TRY_BIN)                                                                                 \
    X(LEA_FIT)  /* a chunk is taken from a bin */                                                  \
    X(LEA_STEP) /* past a chunk of a sorted bin */                                                 \
    X(LEA_TOP)  /* a chunk comes off the top */                                                    \
    X(LEA_SPLIT)                                                                                   \
    X(LEA_RESIZE)                                                                                  \
    X(LEA_TRIM) /* a chunk in use is cut to size */

DEFINE_OPERATIONS(OPERATIONS)

enum { PREVIOUS_IN_USE = 1, MAPPED = 2, SIZE_FLAGS = PREVIOUS_IN_USE | MAPPED };
enum chunk_field { PREVIOUS_SIZE, SIZE, FORWARD, BACKWARD, CHUNK_FIELDS };

INLINE address field_of(const struct arena *arena, address chunk, enum chunk_field field)
{
    return chunk + field * pointer_bytes(arena);
}

INLINE uint64_t smallest_chunk(const struct arena *arena)
{
    return CHUNK_FIELDS * pointer_bytes(arena);
}

/* The distance from a chunk to its payload, which is also the alignment of both. */
INLINE uint64_t payload_offset(const struct arena *arena)
{
    return FORWARD * pointer_bytes(arena);
}

INLINE uint64_t chunk_size_for(const struct arena *arena, uint64_t bytes)
{
    uint64_t size = align_up(bytes + pointer_bytes(arena), payload_offset(arena));
    return size < smallest_chunk(arena) ? smallest_chunk(arena) : size;
}

INLINE uint64_t load_size(struct arena *arena, address chunk, enum chunk_field field)
{
    address at = field_of(arena, chunk, field);
    return pointer_bytes(arena) == 4 ? load32(arena, at) : load64(arena, at);
}

INLINE uint64_t peek_size(const struct arena *arena, address chunk)
{
    const char *at = arena->memory + field_of(arena, chunk, SIZE);
    return pointer_bytes(arena) == 4 ? *(const raw32 *)at : *(const raw64 *)at;
}

/* Stores a word of the trace's pointer size. The arena's own stores might overwrite anything, so
 * after each the compiler loads the allocator's state again, which the real one has no need to do.
 * These types rule that out; the loads still see them. */
INLINE void store_word(struct arena *arena, address at, uint64_t value)
{
    touch(arena, at);
    if (pointer_bytes(arena) == 4)
        *(unsigned *)(arena->memory + at) = value;
    else
        *(unsigned long long *)(arena->memory + at) = value;
}

/* Stores what load_reference reads. */
INLINE void store_address(struct arena *arena, address at, address value)
{
    store_word(arena, at, pointer_bytes(arena) == 4 ? value >> COMPRESSION_SHIFT : value);
}

INLINE void store_size(struct arena *arena, address chunk, enum chunk_field field, uint64_t size)
{
    store_word(arena, field_of(arena, chunk, field), size);
}

INLINE uint64_t chunk_size(struct arena *arena, address chunk)
{
    return load_size(arena, chunk, SIZE) & ~(uint64_t)SIZE_FLAGS;
}

INLINE address load_link(struct arena *arena, address chunk, enum chunk_field field)
{
    return load_reference(arena, field_of(arena, chunk, field));
}

INLINE void store_link(struct arena *arena, address chunk, enum chunk_field field, address target)
{
    store_address(arena, field_of(arena, chunk, field), target);
}

INLINE void unlink_chunk(struct arena *arena, address chunk)
{
    count_one(arena, LEA_UNLINK);
    address forward = load_link(arena, chunk, FORWARD);
    address backward = load_link(arena, chunk, BACKWARD);
    invariant(peek_reference(arena, field_of(arena, forward, BACKWARD)) == chunk);
    invariant(peek_reference(arena, field_of(arena, backward, FORWARD)) == chunk);
    store_link(arena, forward, BACKWARD, backward);
    store_link(arena, backward, FORWARD, forward);
}

/* Unlinks the last chunk of a bin. The chunk before it is `backward`. */
INLINE void unlink_last(struct arena *arena, address bin, address backward)
{
    store_link(arena, bin, BACKWARD, backward);
    store_link(arena, backward, FORWARD, bin);
}

INLINE void link_between(struct arena *arena, address backward, address forward, address chunk)
{
    store_link(arena, chunk, FORWARD, forward);
    store_link(arena, chunk, BACKWARD, backward);
    store_link(arena, forward, BACKWARD, chunk);
    store_link(arena, backward, FORWARD, chunk);
}

INLINE void link_after(struct arena *arena, address backward, address chunk)
{
    address forward = load_link(arena, backward, FORWARD);
    invariant(peek_reference(arena, field_of(arena, forward, BACKWARD)) == backward);
    link_between(arena, backward, forward, chunk);
}

/* Writes both tags of a free chunk. No two free chunks are adjacent, so the one before is in use.
 */
INLINE void tag_free(struct arena *arena, address chunk, uint64_t size)
{
    invariant(size >= smallest_chunk(arena) && size % payload_offset(arena) == 0);
    store_size(arena, chunk, SIZE, size | PREVIOUS_IN_USE);
    store_size(arena, chunk + size, PREVIOUS_SIZE, size);
}

INLINE void tag_in_use(struct arena *arena, address chunk, uint64_t size)
{
    store_size(arena, chunk + size, SIZE, load_size(arena, chunk + size, SIZE) | PREVIOUS_IN_USE);
}

#endif
