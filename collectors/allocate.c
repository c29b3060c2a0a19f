/* The collectors' allocation paths. */
#include "collectors/collector.h"

static OUT_OF_LINE address allocate_large(struct collector *collector, const struct shape *shape,
                                          uint64_t identity)
{
    address object;
    unsigned failures = 0;
    while (!(object = large_allocate(&collector->large, object_bytes(collector, shape),
                                     needs_zeroing(shape))))
        failures = collect_for_request(collector, failures);
    add_survivor(collector, shape, !(collector->plan->parts & STICKY_MARKS));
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
    return initialise(manager->arena, cell_take(manager->arena, &collector->cells, class), bytes,
                      shape, identity);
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
    if (unlikely(!object))
        object = find_lines(collector, bytes);
    if (SIMULATED)
        collector->lines.young_bytes += bytes;
    return initialise(manager->arena, object, bytes, shape, identity);
}
