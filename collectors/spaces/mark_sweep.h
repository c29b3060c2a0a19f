/* A space of size classes whose objects are marked in a bitmap, and swept lazily. */
#ifndef COLLECTORS_SPACES_MARK_SWEEP_H
#define COLLECTORS_SPACES_MARK_SWEEP_H

#include "collectors/spaces/cells.h"
#include "collectors/tracer.h"

struct mark_sweep_space {
    struct space space;
    struct cell_heap cells;
};

void mark_sweep_start(struct space *space, struct choices choices);
address mark_sweep_allocate_slowly(struct space *space, const struct shape *shape,
                                   uint64_t identity);
void mark_sweep_prepare(struct space *space, bool is_full);
void mark_sweep_release(struct space *space);
uint64_t mark_sweep_room(struct space *space, uint64_t bytes);
void mark_sweep_census(const struct space *space, struct census *census);

INLINE struct cell_heap *cells_of(struct space *space)
{
    return &((struct mark_sweep_space *)space)->cells;
}

INLINE bool mark_sweep_allocate(struct arena *arena, struct space *space, uint64_t bytes,
                                address *object)
{
    struct size_class *class = class_for(cells_of(space), bytes);
    if (unlikely(!class->free))
        return false;
    count_one(arena, CELL_ALLOCATE);
    *object = cell_take(arena, cells_of(space), class);
    return true;
}

INLINE struct kept mark_sweep_trace(struct tracer tracer, struct space *space, address object)
{
    return keep_in_place(tracer, object, cell_mark(tracer.arena, cells_of(space), object));
}

/* A copy needs a mark only if this collection will free the space's unmarked cells. */
INLINE address take_cell_for_copy(struct tracer tracer, struct space *space, uint64_t bytes)
{
    struct cell_heap *cells = cells_of(space);
    struct size_class *class = class_for(cells, bytes);
    count_one(tracer.arena, EVACUATE_TO_CELL);
    if (unlikely(!class->free))
        cells_refill(cells, class, true);
    address cell = cell_take(tracer.arena, cells, class);
    if (space->is_traced)
        cell_mark(tracer.arena, cells, cell);
    return cell;
}

INLINE struct kept mark_sweep_admit(struct tracer tracer, struct space *space, address object)
{
    return evacuate(tracer, space, object, take_cell_for_copy);
}

INLINE void mark_sweep_retain(struct arena *arena, struct space *space, address object)
{
    cell_mark(arena, cells_of(space), object);
}

INLINE void mark_sweep_discard(struct arena *arena, struct space *space, address object,
                               uint64_t bytes, bool at_once)
{
    (void)bytes;
    cell_unmark(arena, cells_of(space), object);
    if (at_once)
        cell_free(cells_of(space), object);
}

static const struct space_kind mark_sweep_kind = {.start = mark_sweep_start,
                                                  .allocate = mark_sweep_allocate,
                                                  .allocate_slowly = mark_sweep_allocate_slowly,
                                                  .prepare = mark_sweep_prepare,
                                                  .trace = mark_sweep_trace,
                                                  .admit = mark_sweep_admit,
                                                  .release = mark_sweep_release,
                                                  .retain = mark_sweep_retain,
                                                  .discard = mark_sweep_discard,
                                                  .least_room = mark_sweep_room,
                                                  .take_census = mark_sweep_census};

#endif
