/* The one tracer: depth first, from a stack in the heap. It is inline, so that each family of
 * collectors gets a loop with its own visitor in it and no calls. */
#ifndef COLLECTORS_TRACER_H
#define COLLECTORS_TRACER_H

#include "collectors/collector.h"

#include <glib.h>

/* What the loop reads for every field, kept apart so that it can stay in registers. */
struct tracer {
    struct collector *collector;
    struct arena *arena;
    unsigned granule_shift;
};

/* Sees one reference, which may be null, and returns where its target is now. */
typedef address visitor(struct tracer tracer, address object);

struct kept {
    address object; /* where it is now */
    bool is_first;  /* the first time in this trace; the object is then on the gray stack */
};

INLINE struct tracer tracer_of(struct collector *collector)
{
    return (struct tracer){collector, collector->manager.arena,
                           collector->manager.arena->granule_shift};
}

INLINE enum treatment treatment_of(struct tracer tracer, address object)
{
    return tracer.collector->treatments[object >> tracer.granule_shift];
}

INLINE struct kept survive(struct tracer tracer, address object, bool has_pointers)
{
    add_traced(tracer.collector, object);
    if (has_pointers)
        push(tracer.arena, &tracer.collector->gray, object);
    return (struct kept){object, true};
}

INLINE void move_object(struct tracer tracer, address object, uint64_t header, address copy)
{
    struct collector *collector = tracer.collector;
    const struct shape *shape = shape_in(collector, header);
    uint64_t payload = collector->manager.payload_offset;
    count_one(tracer.arena, EVACUATE);
    copy_words(tracer.arena, copy, object, object_bytes(collector, shape));
    store64(tracer.arena, object, copy + FORWARDED);
    payload_moved(collector->manager.mutator, header_slot(header), object + payload, copy + payload,
                  shape->bytes);
}

INLINE address take_cell(struct tracer tracer, uint64_t bytes, bool marked)
{
    struct cell_heap *cells = &tracer.collector->cells;
    struct size_class *class = class_for(cells, bytes);
    count_one(tracer.arena, EVACUATE_TO_CELL);
    if (unlikely(!class->free))
        cells_refill(cells, class, true);
    address cell = cell_take(tracer.arena, cells, class);
    if (marked)
        cell_mark(tracer.arena, cells, cell);
    return cell;
}

INLINE struct kept evacuate(struct tracer tracer, address object, enum treatment treatment)
{
    struct collector *collector = tracer.collector;
    count_one(tracer.arena, FORWARD_TEST);
    uint64_t header = load64(tracer.arena, object);
    if (header & FORWARDED)
        return (struct kept){header - FORWARDED};

    const struct shape *shape = shape_in(collector, header);
    uint64_t bytes = object_bytes(collector, shape);
    address copy = treatment == COPY ? bump_force(collector->destination, bytes)
                                     : take_cell(tracer, bytes, treatment == COPY_TO_MARKED_CELL);
    move_object(tracer, object, header, copy);
    return survive(tracer, copy, shape->run_count);
}

/* Immix marks and copies in one pass. It copies while it has room, and else marks in place. */
INLINE struct kept keep_in_lines(struct tracer tracer, address object, enum treatment treatment)
{
    struct collector *collector = tracer.collector;
    count_one(tracer.arena, LINE_MARK_TEST);
    uint64_t header = load64(tracer.arena, object);
    if (header & FORWARDED)
        return (struct kept){header - FORWARDED};
    if ((header & COLOUR_MASK) == collector->mark_colour)
        return (struct kept){object};

    count_one(tracer.arena, LINE_MARK);
    const struct shape *shape = shape_in(collector, header);
    uint64_t bytes = object_bytes(collector, shape);
    if (treatment != MARK_LINES &&
        (treatment != DEFRAGMENT_LINES || is_being_evacuated(tracer.arena, object))) {
        address copy = lines_allocate(&collector->lines, bytes, treatment == COPY_TO_LINES);
        if (copy) {
            move_object(tracer, object, header, copy);
            object = copy;
        }
    }
    store64(tracer.arena, object, (header & ~(uint64_t)COLOUR_MASK) | collector->mark_colour);
    lines_count(tracer.arena, &collector->lines, object, bytes, 1);
    return survive(tracer, object, shape->run_count);
}

/* Marks or moves an object, as its space's treatment says. `has_lines` is a constant. */
INLINE struct kept keep(struct tracer tracer, address object, bool has_lines)
{
    struct collector *collector = tracer.collector;
    enum treatment treatment = treatment_of(tracer, object);
    if (treatment == IGNORE)
        return (struct kept){object};
    if (has_lines && treatment >= COPY_TO_LINES)
        return keep_in_lines(tracer, object, treatment);
    if (!has_lines && treatment < MARK_CELL)
        return evacuate(tracer, object, treatment);

    count_one(tracer.arena, MARK_TEST);
    if (!has_lines && likely(treatment == MARK_CELL)
            ? !cell_mark(tracer.arena, &collector->cells, object)
            : !large_mark(&collector->large, object))
        return (struct kept){object};
    count_one(tracer.arena, MARK);
    expect_access(tracer.arena, object);
    return survive(tracer, object, true);
}

INLINE void visit_field(struct tracer tracer, address field, visitor *visit)
{
    address object = load_reference(tracer.arena, field);
    address moved = visit(tracer, object);
    if (moved != object)
        store_reference(tracer.arena, field, moved);
}

INLINE void scan(struct tracer tracer, address object, uint64_t header, visitor *visit)
{
    const struct pointer_run *runs = tracer.collector->manager.mutator->runs;
    const struct shape *shape = shape_in(tracer.collector, header);
    address payload = object + tracer.collector->manager.payload_offset;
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

INLINE void drain(struct tracer tracer, visitor *visit)
{
    while (!is_empty(&tracer.collector->gray)) {
        address object = pop(tracer.arena, &tracer.collector->gray);
        scan(tracer, object, load64(tracer.arena, object), visit);
    }
}

/* Traces from the program's roots, the remembered fields and the logged objects, which it watches
 * again. Draining after each keeps the stack short, and what one holds together. */
INLINE void trace_with(struct collector *collector, visitor *visit_root, visitor *visit)
{
    struct tracer tracer = tracer_of(collector);
    struct mutator *mutator = collector->manager.mutator;
    const uint32_t *slots;
    size_t roots = mutator->find_roots(mutator, &slots);
    count_many(tracer.arena, ROOT, roots);
    for (const uint32_t *end = slots + roots;; drain(tracer, visit)) {
        if (slots < end) {
            visit_root(tracer, reference_to(&collector->manager, *slots++));
        } else if (!is_empty(&collector->remembered)) {
            visit_field(tracer, pop(tracer.arena, &collector->remembered), visit);
        } else if (!is_empty(&collector->logged)) {
            address object = pop(tracer.arena, &collector->logged);
            count_one(tracer.arena, WATCH);
            store64(tracer.arena, object, load64(tracer.arena, object) | WATCHED);
            push(tracer.arena, &collector->gray, object);
        } else {
            return;
        }
    }
}

#endif
