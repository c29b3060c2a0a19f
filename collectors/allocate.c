/* The collectors' allocation paths. An object is zeroed if the program asks for that or if it has
 * pointer fields, which a collection must be able to read. */
#include "collectors/collector.h"

INLINE bool needs_zeroing(const struct shape *shape)
{
    return shape->zeroed | shape->run_count;
}

INLINE address initialise(struct arena *arena, address object, uint64_t bytes,
                          const struct shape *shape, uint64_t identity)
{
    store64(arena, object, identity);
    if (needs_zeroing(shape) && bytes > WORD_BYTES)
        zero_words(arena, object + WORD_BYTES, bytes - WORD_BYTES);
    return object;
}

static OUT_OF_LINE address allocate_large(struct collector *collector, const struct shape *shape,
                                          uint64_t identity)
{
    address object;
    unsigned failures = 0;
    while (!(object = large_allocate(&collector->large, object_bytes(collector, shape),
                                     needs_zeroing(shape))))
        failures = collect_for_request(collector, failures);
    collector->survivors += !(collector->plan->parts & STICKY_MARKS);
    store64(collector->manager.arena, object, identity);
    return object;
}

static OUT_OF_LINE address bump_slowly(struct collector *collector, const struct shape *shape,
                                       uint64_t identity)
{
    uint64_t bytes = object_bytes(collector, shape);
    if (bytes > MAX_SMALL_BYTES)
        return allocate_large(collector, shape, identity);
    uint64_t largest = collector->plan->largest_nursery;
    unsigned failures = 0;
    while ((largest && bump_used_bytes(collector->eden) >= largest) ||
           !bump_extend(collector->eden, bytes, false))
        failures = collect_for_request(collector, failures);
    return allocate_by_bumping(&collector->manager, shape, identity);
}

address allocate_by_bumping(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    struct collector *collector = (struct collector *)manager;
    uint64_t bytes = object_bytes(collector, shape);
    if (unlikely(bytes > MAX_SMALL_BYTES || !bump_has_room(collector->eden, bytes)))
        return bump_slowly(collector, shape, identity);
    count_one(manager->arena, BUMP_ALLOCATE);
    return initialise(manager->arena, bump_take(collector->eden, bytes), bytes, shape, identity);
}

static OUT_OF_LINE address refill_and_allocate(struct collector *collector,
                                               const struct shape *shape, uint64_t identity)
{
    struct size_class *class = class_for(&collector->cells, object_bytes(collector, shape));
    unsigned failures = 0; /* buffers can overdraw the budget while cells are free */
    while (pool_room(&collector->pool) < 0 || !cells_refill(&collector->cells, class, false))
        failures = collect_for_request(collector, failures);
    return allocate_in_cells(&collector->manager, shape, identity);
}

address allocate_in_cells(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    struct collector *collector = (struct collector *)manager;
    uint64_t bytes = object_bytes(collector, shape);
    if (unlikely(bytes > MAX_SMALL_BYTES))
        return allocate_large(collector, shape, identity);
    struct size_class *class = class_for(&collector->cells, bytes);
    if (unlikely(!class->free))
        return refill_and_allocate(collector, shape, identity);
    count_one(manager->arena, CELL_ALLOCATE);
    return initialise(manager->arena, cell_take(manager->arena, class), bytes, shape, identity);
}

static OUT_OF_LINE address find_lines(struct collector *collector, uint64_t bytes)
{
    address object;
    unsigned failures = 0;
    while (pool_room(&collector->pool) < 0 ||
           !(object = lines_allocate(&collector->lines, bytes, false)))
        failures = collect_for_request(collector, failures);
    return object;
}

address allocate_in_lines(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    struct collector *collector = (struct collector *)manager;
    uint64_t bytes = object_bytes(collector, shape);
    if (unlikely(bytes > MAX_SMALL_BYTES))
        return allocate_large(collector, shape, identity);
    count_one(manager->arena, LINE_ALLOCATE);
    address object = hole_take(&collector->lines.hole, bytes);
    return initialise(manager->arena, likely(object) ? object : find_lines(collector, bytes), bytes,
                      shape, identity);
}
