/* The steps that spaces and plans build their traces from. Tracing is depth first, from a stack in
 * the heap. All is inline, so that each plan gets a loop with its own visitor in it and no calls.
 */
#ifndef COLLECTORS_TRACER_H
#define COLLECTORS_TRACER_H

#include "collectors/collector.h"

/* Sees one reference, which may be null, and returns where its target is now. */
typedef address visitor(struct tracer tracer, address object);

/* Finds room in the space for a copy of so many bytes, even past the budget. */
typedef address copy_allocator(struct tracer tracer, struct space *space, uint64_t bytes);

INLINE struct tracer tracer_of(struct collector *collector)
{
    return (struct tracer){collector, collector->manager.arena,
                           collector->manager.arena->granule_shift};
}

/* 0 if the trace leaves the object alone, as it does null; else one more than its space's index. */
INLINE unsigned condemner_of(struct tracer tracer, address object)
{
    invariant(object < tracer.arena->bytes);
    return tracer.collector->condemned[object >> tracer.granule_shift];
}

/* Accounts for an object that the trace has reached for the first time, and has its fields traced
 * if it may have pointers. */
INLINE struct kept survive(struct tracer tracer, address object, bool may_have_pointers)
{
    struct collector *collector = tracer.collector;
    invariant(!(peek64(tracer.arena, object) & FORWARDED));
    const struct shape *shape = shape_in(collector, peek64(tracer.arena, object));
    add_survivor(collector, shape, 1);
    if (SIMULATED)
        collector->manager.mutator->traced_bytes += shape->bytes;
    if (may_have_pointers)
        push(tracer.arena, &collector->gray, object);
    return (struct kept){object, true};
}

/* For a space that has just set the object's mark outside its header. The header is not read, so
 * the object goes on the stack whether it has pointers or not. */
INLINE struct kept keep_in_place(struct tracer tracer, address object, bool was_unmarked)
{
    count_one(tracer.arena, MARK_TEST);
    if (!was_unmarked)
        return (struct kept){object};
    count_one(tracer.arena, MARK);
    expect_access(tracer.arena, object);
    return survive(tracer, object, true);
}

/* Copies the object, and leaves the copy's address in its header. */
INLINE void move_object(struct tracer tracer, address object, uint64_t header, address copy)
{
    struct collector *collector = tracer.collector;
    const struct shape *shape = shape_in(collector, header);
    uint64_t payload = collector->manager.payload_offset;
    invariant(!(header & FORWARDED) && copy && copy != object && copy % WORD_BYTES == 0);
    count_one(tracer.arena, EVACUATE);
    copy_words(tracer.arena, copy, object, object_bytes(collector, shape));
    store64(tracer.arena, object, copy + FORWARDED);
    payload_moved(collector->manager.mutator, header_slot(header), object + payload, copy + payload,
                  shape);
}

/* Copies the object to room that `take` finds in the space, unless it has been copied already. */
INLINE struct kept evacuate(struct tracer tracer, struct space *space, address object,
                            copy_allocator *take)
{
    count_one(tracer.arena, FORWARD_TEST);
    uint64_t header = load64(tracer.arena, object);
    if (header & FORWARDED)
        return (struct kept){header - FORWARDED};

    const struct shape *shape = shape_in(tracer.collector, header);
    address copy = take(tracer, space, object_bytes(tracer.collector, shape));
    move_object(tracer, object, header, copy);
    return survive(tracer, copy, shape->run_count);
}

/* Visits the field's target, and updates the field if that has moved. */
INLINE void visit_field(struct tracer tracer, address field, visitor *visit)
{
    address object = load_reference(tracer.arena, field);
    address moved = visit(tracer, object);
    if (moved != object)
        store_reference(tracer.arena, field, moved);
}

/* Visits every pointer field of the object. */
INLINE void scan(struct tracer tracer, address object, uint64_t header, visitor *visit)
{
    const struct pointer_run *runs = tracer.collector->manager.mutator->runs;
    const struct shape *shape = shape_in(tracer.collector, header);
    address payload = object + tracer.collector->manager.payload_offset;
    invariant(!(header & FORWARDED));
    count_one(tracer.arena, SCAN_OBJECT);
    for (uint32_t run = shape->first_run, last = run + shape->run_count; run < last; run++) {
        address field = payload + runs[run].start;
        address end = payload + runs[run].end;
        count_one(tracer.arena, SCAN_RUN);
        count_many(tracer.arena, SCAN_FIELD,
                   (end - field) >> (pointer_bytes(tracer.arena) / 4 + 1));
        do
            visit_field(tracer, field, visit);
        while ((field += pointer_bytes(tracer.arena)) < end);
    }
}

typedef void field_visitor(struct tracer tracer, address field);

/* Visits the fields whose offsets are in [from, to). They lie at `origin` plus their offsets. */
INLINE void scan_part(struct tracer tracer, const struct shape *shape, address origin,
                      uint64_t from, uint64_t to, field_visitor *visit)
{
    const struct pointer_run *run = tracer.collector->manager.mutator->runs + shape->first_run;
    const struct pointer_run *last = run + shape->run_count;
    count_one(tracer.arena, SCAN_PART);
    for (size_t count = from ? shape->run_count : 0; count > 1; count -= count / 2)
        run += run[count / 2].start <= from ? count / 2 : 0;
    for (; run < last && run->start < to; run++) {
        count_one(tracer.arena, SCAN_RUN);
        address end = origin + MIN(run->end, to);
        for (address field = origin + MAX(run->start, from); field < end;
             field += pointer_bytes(tracer.arena)) {
            count_one(tracer.arena, SCAN_FIELD);
            visit(tracer, field);
        }
    }
}

/* Scans the objects on the gray stack until it is empty. */
INLINE void drain(struct tracer tracer, visitor *visit)
{
    while (!is_empty(&tracer.collector->gray)) {
        address object = pop(tracer.arena, &tracer.collector->gray);
        scan(tracer, object, load64(tracer.arena, object), visit);
    }
}

#endif
