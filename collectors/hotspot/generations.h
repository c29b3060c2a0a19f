/* The heap of HotSpot's Serial and Parallel collectors: an old space, eden and two survivor spaces,
 * as the ranges of one sliding space, and the steps of a young collection.
 *
 * Between collections every field of the old space that points to a young object is on a dirty
 * card. The young spaces lie above the old one. */
#ifndef COLLECTORS_HOTSPOT_GENERATIONS_H
#define COLLECTORS_HOTSPOT_GENERATIONS_H

#include "collectors/barriers/cards.h"
#include "collectors/spaces/sliding.h"

#define GENERATION_OPERATIONS(X)                                                                   \
    X(EDEN_ALLOCATE)                                                                               \
    X(AGED_COPY) /* extra, for ages and promotion */

DEFINE_OPERATIONS(GENERATION_OPERATIONS)

enum { LARGE, GENERATIONS };               /* the plan's spaces */
enum { OLD, EDEN, FROM, TO, RANGE_COUNT }; /* the ranges of the second; the last two swap */

/* A plan's struct starts with this. */
struct generations {
    struct collector collector;
    struct large_space large; /* stays empty, since objects of any size go in the generations */
    struct sliding_space slider;
    struct card_table cards;
    struct amount old; /* the objects in the old space */
    uint64_t tenuring_age;

    /* Of the last young collection. */
    uint64_t bytes_by_age[OLDEST_AGE + 1];
    bool has_overflowed; /* it promoted an object only because the survivor space was full */
    bool promotion_failed;
};

/* The fields of a `struct plan` that name those parts. */
#define GENERATIONS_PLAN                                                                           \
    .spaces = {[LARGE] = {&large_kind, offsetof(struct generations, large)},                       \
               [GENERATIONS] = {&sliding_kind, offsetof(struct generations, slider)}},             \
    .eden = GENERATIONS, .large = LARGE,                                                           \
    .barrier = {&card_barrier, offsetof(struct generations, cards)}

/* For the plan's `start`. */
void start_generations(struct generations *heap);

/* These two come before and after the trace of a young collection. The second leaves the survivors
 * in TO, and returns the bytes that were promoted past `old_end`. */
void start_scavenge(struct generations *heap);
uint64_t finish_scavenge(struct generations *heap, address old_end);

/* Comes after the trace of a full collection, and finishes it. */
void compact_generations(struct generations *heap);

void swap_survivor_spaces(struct generations *heap);

/* Takes more pages for a range, or returns false if so many bytes would pass its capacity. */
bool extend_range(struct generations *heap, unsigned index, uint64_t bytes);

INLINE struct bump_range *old_range(struct generations *heap)
{
    return &heap->slider.storage[OLD];
}

INLINE uint64_t used_in(const struct generations *heap, unsigned index)
{
    return bump_used_bytes(heap->slider.ranges[index]);
}

INLINE uint64_t room_in(const struct generations *heap, unsigned index)
{
    return MAX(heap->slider.capacities[index], used_in(heap, index)) - used_in(heap, index);
}

/* Takes bytes from one of the ranges, or returns 0 if that would pass its capacity. */
INLINE address take(struct generations *heap, unsigned index, uint64_t bytes)
{
    struct bump_range *range = heap->slider.ranges[index];
    if (unlikely(!bump_has_room(range, bytes)) && !extend_range(heap, index, bytes))
        return 0;
    return bump_take(range, bytes);
}

INLINE address take_old(struct generations *heap, uint64_t bytes, const struct shape *shape)
{
    address object = take(heap, OLD, bytes);
    if (object) {
        note_start(heap->collector.manager.arena, heap->slider.starts, object, bytes);
        heap->old.objects++;
        heap->old.bytes += SIMULATED ? shape->bytes : 0;
    }
    return object;
}

/* The body of a plan's `allocate`. `make_room` is for a request that eden cannot meet. */
INLINE address allocate_in_eden(struct manager *manager, const struct shape *shape,
                                uint64_t identity,
                                address (*make_room)(struct generations *heap, uint64_t bytes,
                                                     const struct shape *shape))
{
    struct generations *heap = (struct generations *)manager;
    uint64_t bytes = object_bytes(&heap->collector, shape);
    count_one(manager->arena, EDEN_ALLOCATE);
    address object = take(heap, EDEN, bytes);
    return initialise(manager->arena, likely(object) ? object : make_room(heap, bytes, shape),
                      bytes, shape, identity);
}

/* With `is_stacked` the copy goes on the gray stack; otherwise the plan has to find it. */
INLINE address copy_young(struct tracer tracer, address object, bool is_stacked)
{
    struct generations *heap = (struct generations *)tracer.collector;
    if (!condemner_of(tracer, object))
        return object;
    count_one(tracer.arena, FORWARD_TEST);
    uint64_t header = load64(tracer.arena, object);
    if (header & FORWARDED)
        return header - FORWARDED;
    if (unlikely(header & STAYS))
        return object;

    count_one(tracer.arena, AGED_COPY);
    const struct shape *shape = shape_in(tracer.collector, header);
    uint64_t bytes = object_bytes(tracer.collector, shape);
    uint64_t age = (header & AGE_MASK) / AGE_UNIT;
    address copy = age < heap->tenuring_age ? take(heap, TO, bytes) : 0;
    if (copy) {
        heap->bytes_by_age[age + 1] += bytes;
        header += AGE_UNIT;
    } else if (!(copy = take_old(heap, bytes, shape))) {
        heap->promotion_failed = true;
        store64(tracer.arena, object, header | STAYS);
        return survive(tracer, object, shape->run_count).object;
    }
    move_object(tracer, object, header, copy);
    store64(tracer.arena, copy, header);
    return survive(tracer, copy, is_stacked && shape->run_count).object;
}

/* Copies the field's target if it is young, and dirties the card of an old field that still points
 * to a young object. */
INLINE void visit_and_card(struct tracer tracer, address field, visitor *copy)
{
    struct generations *heap = (struct generations *)tracer.collector;
    address young = heap->slider.storage[EDEN].region.base;
    address object = load_reference(tracer.arena, field);
    if (object < young)
        return;
    address moved = copy(tracer, object);
    store_reference(tracer.arena, field, moved);
    if (field < young && moved >= young)
        dirty_card(tracer.arena, &heap->cards, field);
}

/* For a dirty card. Objects promoted onto the card during this collection are scanned again,
 * which does no harm. */
INLINE void visit_old_card(struct collector *collector, address start, field_visitor *visit)
{
    struct generations *heap = (struct generations *)collector;
    struct tracer tracer = tracer_of(collector);
    address end = MIN(start + CARD_BYTES, old_range(heap)->cursor);
    address at = find_start(tracer.arena, heap->slider.starts, start);
    for (uint64_t header; at < end; at += extent_of(collector, header)) {
        header = load64(tracer.arena, at);
        address payload = at + collector->manager.payload_offset;
        if (!(header & FILLER) && payload < end)
            scan_part(tracer, shape_in(collector, header), payload, MAX(start, payload) - payload,
                      end - payload, visit);
    }
}

#endif
