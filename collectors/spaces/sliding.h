/* A space that is compacted by sliding, in four passes (Lisp 2): mark, give each live object its
 * place, adjust the pointers, and move. Objects keep their order.
 *
 * It has one range or several. Survivors fill the first, and then the next. Sliding has to find
 * every pointer to them, so the only other space of its plan is that of large objects. */
#ifndef COLLECTORS_SPACES_SLIDING_H
#define COLLECTORS_SPACES_SLIDING_H

#include "collectors/spaces/bumping.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/starts.h"

enum { MOST_SLIDING_RANGES = 4 };

struct sliding_space {
    struct space space;
    struct bump_range storage[MOST_SLIDING_RANGES];
    struct bump_range *ranges[MOST_SLIDING_RANGES]; /* in the order in which survivors fill them */
    uint64_t capacities[MOST_SLIDING_RANGES];       /* in bytes, in that order */
    unsigned range_count;
    uint64_t gap_allowance; /* so many bytes of gaps may stay, where that saves moving objects */
    address places;         /* a table by page: the place of its first object that moves */
    address starts; /* if not 0, a table by card of the first range: words back to its object */

    /* Places count on from the first range's base, as if the ranges were one. */
    uint64_t ends[MOST_SLIDING_RANGES]; /* the place at which each ends */
    struct amount in_first_range;       /* after the last compaction */
};

void sliding_start(struct space *space, struct choices choices);
address sliding_allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity);
void sliding_prepare(struct space *space, bool is_full);
void sliding_census(const struct space *space, struct census *census);

/* For the plan's `start`, which must call it: adds ranges up to `range_count`, and the tables. */
void sliding_lay_out(struct sliding_space *slider, unsigned range_count, bool notes_starts);

/* The passes after marking. They come between a full trace and `finish_collection`. */
void slide(struct sliding_space *slider, struct large_space *large);

INLINE bool sliding_allocate(struct arena *arena, struct space *space, uint64_t bytes,
                             address *object)
{
    return bump_allocate(arena, ((struct sliding_space *)space)->storage, bytes, object);
}

INLINE struct kept sliding_trace(struct tracer tracer, struct space *space, address object)
{
    (void)space;
    count_one(tracer.arena, SLIDE_MARK_TEST);
    uint64_t header = load64(tracer.arena, object);
    invariant(!(header & (FILLER | FORWARDED)));
    if (header & MARKED)
        return (struct kept){object};
    store64(tracer.arena, object, header | MARKED);
    return survive(tracer, object, shape_in(tracer.collector, header)->run_count);
}

/* The bytes of the object or the gap that has this header. */
INLINE uint64_t extent_of(const struct collector *collector, uint64_t header)
{
    return header & FILLER ? header - FILLER : object_bytes(collector, shape_in(collector, header));
}

static const struct space_kind sliding_kind = {.start = sliding_start,
                                               .allocate = sliding_allocate,
                                               .allocate_slowly = sliding_allocate_slowly,
                                               .prepare = sliding_prepare,
                                               .trace = sliding_trace,
                                               .least_room = room_when_packed,
                                               .take_census = sliding_census};

#endif
