/* Immix's space (Blackburn and McKinley, 2008). A trace marks objects and counts them on their
 * lines, and in the same pass copies some while it has room. The budget keeps *headroom* for those
 * copies, which the program cannot allocate. */
#ifndef COLLECTORS_SPACES_IMMIX_H
#define COLLECTORS_SPACES_IMMIX_H

#include "collectors/spaces/lines.h"
#include "collectors/tracer.h"

enum { USUAL_LINE_BYTES = 256, USUAL_BLOCK_BYTES = 32 << 10 };

#define IMMIX_OPTIONS(X)                                                                           \
    X(USUAL_LINE_BYTES, "line", .least = 32, .most = MOST_LINE_BYTES, .is_size = true)             \
    X(USUAL_BLOCK_BYTES, "block", .least = PAGE_BYTES, .most = 1 << 20, .is_size = true)

/* Which of the unmarked objects that it reaches a trace tries to copy. */
enum immix_copying { COPIES_NONE, COPIES_CHOSEN_BLOCKS, COPIES_ALL };

struct immix_space {
    struct space space;
    struct line_heap lines;
    uint64_t mark_colour; /* it alternates between full collections, and is never a new object's */
    enum immix_copying copying;
    uint64_t headroom;     /* in pages; part of the pool's copy reserve */
    uint64_t pages_before; /* in use as a young collection started; UINT64_MAX for a full one */
};

const char *immix_conflict(struct choices choices);
void immix_start(struct space *space, struct choices choices);
address immix_allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity);
void immix_prepare(struct space *space, bool is_full);
void immix_release(struct space *space);
void immix_census(const struct space *space, struct census *census);

INLINE struct line_heap *lines_of(struct space *space)
{
    return &((struct immix_space *)space)->lines;
}

INLINE bool immix_allocate(struct arena *arena, struct space *space, uint64_t bytes,
                           address *object)
{
    count_one(arena, LINE_ALLOCATE);
    *object = hole_take(&lines_of(space)->hole, bytes);
    if (SIMULATED && *object)
        lines_of(space)->young_bytes += bytes;
    return *object;
}

INLINE bool should_copy(struct tracer tracer, const struct immix_space *immix, address object)
{
    return immix->copying != COPIES_NONE &&
           (immix->copying == COPIES_ALL ||
            is_being_evacuated(tracer.arena, &immix->lines, object));
}

/* An object from another space must be copied, even past the budget. One of the space's own stays
 * where it is if there is no room. */
INLINE struct kept keep_in_lines(struct tracer tracer, struct immix_space *immix, address object,
                                 bool is_foreign)
{
    count_one(tracer.arena, LINE_MARK_TEST);
    uint64_t header = load64(tracer.arena, object);
    if (header & FORWARDED)
        return (struct kept){header - FORWARDED};
    if (!is_foreign && (header & COLOUR_MASK) == immix->mark_colour)
        return (struct kept){object};

    count_one(tracer.arena, LINE_MARK);
    const struct shape *shape = shape_in(tracer.collector, header);
    uint64_t bytes = object_bytes(tracer.collector, shape);
    if (is_foreign || should_copy(tracer, immix, object)) {
        address copy = lines_allocate(&immix->lines, bytes, is_foreign);
        invariant(copy || !is_foreign);
        if (copy) {
            move_object(tracer, object, header, copy);
            object = copy;
        }
    }
    store64(tracer.arena, object, coloured(header, immix->mark_colour));
    lines_count(tracer.arena, &immix->lines, object, bytes, 1);
    return survive(tracer, object, shape->run_count);
}

INLINE struct kept immix_trace(struct tracer tracer, struct space *space, address object)
{
    return keep_in_lines(tracer, (struct immix_space *)space, object, false);
}

INLINE struct kept immix_admit(struct tracer tracer, struct space *space, address object)
{
    return keep_in_lines(tracer, (struct immix_space *)space, object, true);
}

INLINE void immix_discard(struct arena *arena, struct space *space, address object, uint64_t bytes,
                          bool at_once)
{
    invariant(!at_once); /* only a survey finds free lines */
    lines_count(arena, lines_of(space), object, bytes, -1);
}

/* The headroom lets a collection copy only a small sample of the blocks, so it can take many to
 * meet the sparse ones, or to pack a few into one fewer. */
static const struct space_kind immix_kind = {.defragmenting_tries = 8,
                                             .conflict = immix_conflict,
                                             .start = immix_start,
                                             .allocate = immix_allocate,
                                             .allocate_slowly = immix_allocate_slowly,
                                             .prepare = immix_prepare,
                                             .trace = immix_trace,
                                             .admit = immix_admit,
                                             .release = immix_release,
                                             .discard = immix_discard,
                                             .least_room = room_when_packed,
                                             .take_census = immix_census};

#endif
