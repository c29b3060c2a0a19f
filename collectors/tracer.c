#include "collectors/tracer.h"

#include <string.h>

/* What the loop reads for every field, kept apart so that it can stay in registers. */
struct tracer {
    struct collector *collector;
    struct arena *arena;
    unsigned granule_shift;
};

void treat(struct collector *collector, const struct region *region, enum treatment treatment)
{
    unsigned shift = collector->manager.arena->granule_shift;
    memset(&collector->treatments[region->base >> shift], treatment,
           region->page_count * PAGE_BYTES >> shift);
}

INLINE address take_cell(struct tracer tracer, uint64_t bytes, bool marked)
{
    struct cell_space *cells = &tracer.collector->cells;
    struct size_class *class = class_for(cells, bytes);
    count_one(tracer.arena, EVACUATE_TO_CELL);
    if (unlikely(!class->free))
        cells_refill(cells, class, true);
    address cell = cell_take(tracer.arena, class);
    if (marked)
        cell_mark(tracer.arena, cells, cell);
    return cell;
}

INLINE address evacuate(struct tracer tracer, address object, enum treatment treatment)
{
    struct collector *collector = tracer.collector;
    count_one(tracer.arena, FORWARD_TEST);
    uint64_t header = load64(tracer.arena, object);
    if (header & FORWARDED)
        return header - FORWARDED;

    count_one(tracer.arena, EVACUATE);
    const struct shape *shape = shape_in(collector, header);
    uint64_t bytes = object_bytes(collector, shape);
    address copy = treatment == COPY ? bump_force(collector->destination, bytes)
                                     : take_cell(tracer, bytes, treatment == COPY_TO_MARKED_CELL);
    copy_words(tracer.arena, copy, object, bytes);
    store64(tracer.arena, object, copy + FORWARDED);
    uint64_t payload = collector->manager.payload_offset;
    payload_moved(collector->manager.mutator, header_slot(header), object + payload, copy + payload,
                  shape->bytes);
    collector->survivors++;
    if (shape->run_count)
        push(tracer.arena, &collector->gray, copy);
    return copy;
}

/* Returns where the object is now. */
INLINE address visit(struct tracer tracer, address object)
{
    struct collector *collector = tracer.collector;
    enum treatment treatment = collector->treatments[object >> tracer.granule_shift];
    if (treatment == IGNORE)
        return object;
    if (treatment < MARK_CELL)
        return evacuate(tracer, object, treatment);

    count_one(tracer.arena, MARK_TEST);
    if (likely(treatment == MARK_CELL) ? cell_mark(tracer.arena, &collector->cells, object)
                                       : large_mark(&collector->large, object)) {
        count_one(tracer.arena, MARK);
        collector->survivors++;
        expect_access(tracer.arena, object);
        push(tracer.arena, &collector->gray, object);
    }
    return object;
}

INLINE void visit_field(struct tracer tracer, address field)
{
    address object = load_reference(tracer.arena, field);
    address moved = visit(tracer, object);
    if (moved != object)
        store_reference(tracer.arena, field, moved);
}

static OUT_OF_LINE void drain(struct tracer tracer)
{
    struct collector *collector = tracer.collector;
    const struct pointer_run *runs = collector->manager.mutator->runs;
    while (!is_empty(&collector->gray)) {
        count_one(tracer.arena, SCAN_OBJECT);
        address object = pop(tracer.arena, &collector->gray);
        const struct shape *shape = shape_in(collector, load64(tracer.arena, object));
        address payload = object + collector->manager.payload_offset;
        for (uint32_t run = shape->first_run, last = run + shape->run_count; run < last; run++) {
            address field = payload + runs[run].start;
            address end = payload + runs[run].end;
            count_one(tracer.arena, SCAN_RUN);
            count_many(tracer.arena, SCAN_FIELD,
                       (end - field) >> (pointer_bytes(tracer.arena) / 4 + 1));
            do
                visit_field(tracer, field);
            while ((field += pointer_bytes(tracer.arena)) < end);
        }
    }
}

/* Draining after each root keeps the stack short, and what one root holds together. */
void trace(struct collector *collector)
{
    struct mutator *mutator = collector->manager.mutator;
    struct arena *arena = collector->manager.arena;
    struct tracer tracer = {collector, arena, arena->granule_shift};

    const uint32_t *slots;
    size_t count = mutator->find_roots(mutator, &slots);
    count_many(arena, ROOT, count);
    for (size_t index = 0; index < count; index++) {
        address object = payload_of(mutator, slots[index]) - collector->manager.payload_offset;
        visit(tracer, object);
        if (!is_empty(&collector->gray))
            drain(tracer);
    }
    while (!is_empty(&collector->remembered)) {
        visit_field(tracer, pop(arena, &collector->remembered));
        if (!is_empty(&collector->gray))
            drain(tracer);
    }
    bump_resize(&collector->gray, 1);
    memset(collector->treatments, IGNORE, sizeof collector->treatments);
}
