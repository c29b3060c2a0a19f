/* Where an object's bytes are among its fixed blocks: what a VM works out once for each class.
 *
 * A record is a chain: the last word of each block links to the next. An array's first block is
 * half header, and half its elements or the links of a tree, whose other blocks are all links or
 * all elements. A flat array is adjacent blocks. */
#ifndef COLLECTORS_SPACES_FIXED_LAYOUT_H
#define COLLECTORS_SPACES_FIXED_LAYOUT_H

#include "sim/interface/access_steps.h"

#include <glib.h>

/* A block's descriptor, which is 0 if it is free. */
enum {
    IN_USE = 1,
    PARITY = 2,
    FIRST = 4,     /* of its object */
    CONTINUES = 8, /* the next block is the same flat array's */
    POINTERS_SHIFT = 4,
    POINTERS_MASK = 0xffff << POINTERS_SHIFT, /* a bit for each word */
    BYTES_SHIFT = 20 /* for the accounts: how many of the trace's bytes it holds */
};

/* Returns the piece of the object that holds `offset`, following links to it. A block has two to
 * the `word_shift` words. */
INLINE struct piece find_in_blocks(struct manager *manager, address object,
                                   const struct shape *shape, uint64_t offset, unsigned word_shift,
                                   bool is_charged)
{
    struct arena *arena = manager->arena;
    uint32_t bytes = pointer_bytes(arena) << word_shift;
    uint32_t direct = shape->is_array ? bytes / 2 : bytes - pointer_bytes(arena);
    offset += manager->payload_offset;
    if (offset < direct)
        return (struct piece){object + offset, direct - offset};
    if (shape->is_array) {
        count_many(arena, FIXED_INDEX, is_charged);
        address at = follow_tree(arena, object, offset, word_shift, is_charged);
        return at ? (struct piece){at, bytes - (at & (bytes - 1))}
                  : (struct piece){object + offset, UINT64_MAX / 2};
    }
    for (; offset >= direct; offset -= direct) {
        count_many(arena, FIXED_LINK, is_charged);
        object = follow_link(arena, object + direct, is_charged);
    }
    return (struct piece){object + offset, direct - offset};
}

BOOKKEEPING uint64_t chain_blocks(uint32_t bytes, uint32_t field_bytes)
{
    return given((bytes + field_bytes - 1) / field_bytes);
}

/* The part of a new object that is yet to be given blocks. */
struct contents {
    const struct pointer_run *run, *last_run;
    int64_t offset; /* the trace's, of the next byte */
    int64_t bytes;
};

BOOKKEEPING struct contents contents_of(const struct manager *manager, const struct shape *shape)
{
    const struct pointer_run *runs = manager->mutator->runs + shape->first_run;
    return (struct contents){runs, runs + shape->run_count, -(int64_t)manager->payload_offset,
                             (int64_t)shape->bytes};
}

/* Takes the next `bytes`, and returns what a descriptor says of them. */
BOOKKEEPING uint32_t take_contents(const struct arena *arena, struct contents *rest, uint32_t bytes)
{
    unsigned shift = pointer_bytes(arena) / 4 + 1;
    int64_t start = rest->offset;
    int64_t end = rest->offset += bytes;
    uint32_t bits = 0;
    for (; rest->run < rest->last_run && (int64_t)rest->run->start < end; rest->run++) {
        bits |= (1U << ((MIN((int64_t)rest->run->end, end) - start) >> shift)) -
                (1U << ((MAX((int64_t)rest->run->start, start) - start) >> shift));
        if ((int64_t)rest->run->end > end)
            break;
    }
    int64_t held = SIMULATED ? MAX(MIN(end, rest->bytes) - MAX(start, 0), 0) : 0;
    return given(bits << POINTERS_SHIFT | held << BYTES_SHIFT);
}

BOOKKEEPING bool is_all_taken(const struct contents *rest)
{
    return rest->offset >= MAX(rest->bytes, 1);
}

#endif
