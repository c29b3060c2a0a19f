/* Bump allocation in one contiguous range: a nursery, a semispace, or a stack of addresses. */
#ifndef COLLECTORS_SPACES_BUMP_H
#define COLLECTORS_SPACES_BUMP_H

#include "collectors/spaces/pages.h"

struct bump_range {
    address cursor, limit;
    struct region region;
    uint64_t most_pages; /* bump_extend stops here; at first there is no bound */
};

void bump_start(struct bump_range *range, struct page_pool *pool, enum region_use use,
                unsigned capacities);

/* Makes room for `bytes` more. Returns false if the range's bound forbids that or, unless it
 * `overdraws`, the budget does. */
bool bump_extend(struct bump_range *range, uint64_t bytes, bool overdraws);

/* Sets the number of pages that the range has. They must hold what it holds. */
void bump_resize(struct bump_range *range, uint64_t pages);

/* Drops all from `cursor` up, and releases the pages that this leaves unused. */
void bump_cut(struct bump_range *range, address cursor);

void bump_census(const struct bump_range *range, struct census *census);

static inline void bump_clear(struct bump_range *range)
{
    bump_cut(range, range->region.base);
}

static inline uint64_t bump_used_bytes(const struct bump_range *range)
{
    return range->cursor - range->region.base;
}

INLINE bool bump_has_room(const struct bump_range *range, uint64_t bytes)
{
    return range->cursor + bytes <= range->limit;
}

INLINE address bump_take(struct bump_range *range, uint64_t bytes)
{
    invariant(bump_has_room(range, bytes) && bytes % WORD_BYTES == 0);
    address start = range->cursor;
    range->cursor += bytes;
    return start;
}

/* Takes the bytes even past the budget: for collections and barriers, which cannot stop to collect.
 */
INLINE address bump_force(struct bump_range *range, uint64_t bytes)
{
    if (unlikely(!bump_has_room(range, bytes)))
        bump_extend(range, bytes, true);
    return bump_take(range, bytes);
}

INLINE void push(struct arena *arena, struct bump_range *stack, uint64_t value)
{
    store64(arena, bump_force(stack, WORD_BYTES), value);
}

INLINE bool is_empty(const struct bump_range *stack)
{
    return stack->cursor == stack->region.base;
}

INLINE uint64_t pop(struct arena *arena, struct bump_range *stack)
{
    invariant(!is_empty(stack));
    stack->cursor -= WORD_BYTES;
    return load64(arena, stack->cursor);
}

#endif
