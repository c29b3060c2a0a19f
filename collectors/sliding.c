/* A place takes nine bits of the header and a word for each page, so objects need no extra word.
 * Each run of dead objects becomes one gap, which the later passes skip. An object that keeps its
 * place loses its mark at once, and pointers to it need no look at the table.
 *
 * No object moves up into a space that still holds any, so moving in order overwrites nothing. */
#include "collectors/sliding.h"

_Static_assert(PAGE_BYTES / WORD_BYTES << PLACE_SHIFT <= 1 << FLAG_BITS, "a place fits the flags");

void slider_start(struct slider *slider)
{
    slider->places = arena_carve(slider->collector.manager.arena, 1);
}

INLINE address mark(struct tracer tracer, address object)
{
    if (!object || unlikely(treatment_of(tracer, object) == MARK_LARGE))
        return keep(tracer, object, false).object;
    count_one(tracer.arena, SLIDE_MARK_TEST);
    uint64_t header = load64(tracer.arena, object);
    if (!(header & MARKED)) {
        store64(tracer.arena, object, header | MARKED);
        survive(tracer, object, shape_in(tracer.collector, header)->run_count);
    }
    return object;
}

INLINE address place_entry(const struct slider *slider, address object)
{
    return slider->places + object / PAGE_BYTES * WORD_BYTES;
}

struct placing {
    unsigned space;  /* that is being filled */
    uint64_t place;  /* the next */
    uint64_t limit;  /* the place at which that space is full */
    address page;    /* of the last object that moves */
    uint64_t origin; /* the place of the first there */
    address first_moved;
};

static OUT_OF_LINE void fill_next_space(struct slider *slider, struct placing *placing,
                                        unsigned source, uint64_t bytes)
{
    while (placing->place + bytes > placing->limit && placing->space + 1 < slider->space_count &&
           (placing->space < source || is_empty(slider->spaces[placing->space + 1]))) {
        slider->ends[placing->space++] = placing->place;
        placing->limit = placing->place + slider->capacities[placing->space];
    }
}

INLINE address address_of(const struct slider *slider, uint64_t place)
{
    if (likely(place < slider->ends[0]))
        return place;
    unsigned space = 1;
    while (place >= slider->ends[space])
        space++;
    return slider->spaces[space]->region.base + place - slider->ends[space - 1];
}

INLINE void take_place(struct slider *slider, struct placing *placing, uint64_t bytes)
{
    if (slider->starts && !placing->space)
        note_start(slider->collector.manager.arena, slider, placing->place, bytes);
    placing->place += bytes;
}

INLINE uint64_t place_object(struct slider *slider, struct placing *placing, unsigned source,
                             address object, uint64_t header)
{
    struct arena *arena = slider->collector.manager.arena;
    const struct shape *shape = shape_in(&slider->collector, header);
    uint64_t bytes = object_bytes(&slider->collector, shape);
    count_one(arena, SLIDE_LIVE);
    if (unlikely(placing->place + bytes > placing->limit))
        fill_next_space(slider, placing, source, bytes);
    header = without_flags(header);
    if (placing->place != object || placing->space) {
        if (unlikely(object / PAGE_BYTES != placing->page)) {
            placing->page = object / PAGE_BYTES;
            placing->first_moved = placing->first_moved ? placing->first_moved : object;
            store64(arena, place_entry(slider, object), placing->origin = placing->place);
        }
        header |= MARKED | (placing->place - placing->origin) / WORD_BYTES << PLACE_SHIFT;
    }
    store64(arena, object, header);
    if (!placing->space) {
        slider->in_first_space.objects++;
        slider->in_first_space.bytes += SIMULATED ? shape->bytes : 0;
    }
    take_place(slider, placing, bytes);
    return bytes;
}

static OUT_OF_LINE void place_space(struct slider *slider, struct placing *placing, unsigned source)
{
    struct arena *arena = slider->collector.manager.arena;
    address end = slider->spaces[source]->cursor;
    for (address at = slider->spaces[source]->region.base; at < end;) {
        address gap = at;
        uint64_t header = 0;
        for (; at < end && !((header = load64(arena, at)) & MARKED);
             at += extent_of(&slider->collector, header))
            count_one(arena, SLIDE_DEAD);
        if (at > gap)
            store64(arena, gap, (at - gap) | FILLER);
        if (at == end)
            return;
        if (at > gap && !placing->first_moved && !source && at - gap <= slider->dead_wood) {
            slider->dead_wood -= at - gap;
            take_place(slider, placing, at - gap);
        }
        at += place_object(slider, placing, source, at, header);
    }
}

INLINE address adjust(struct tracer tracer, address object)
{
    const struct slider *slider = (const struct slider *)tracer.collector;
    if (!object)
        return object;
    count_one(tracer.arena, SLIDE_ADJUST);
    uint64_t header = load64(tracer.arena, object);
    if (!(header & MARKED))
        return object;
    uint64_t words = (header - without_flags(header)) >> PLACE_SHIFT;
    return address_of(slider,
                      load64(tracer.arena, place_entry(slider, object)) + words * WORD_BYTES);
}

static OUT_OF_LINE void adjust_pointers(struct slider *slider)
{
    struct collector *collector = &slider->collector;
    struct tracer tracer = tracer_of(collector);
    for (unsigned source = 0; source < slider->space_count; source++) {
        const struct bump_range *space = slider->spaces[source];
        for (address at = space->region.base, end = space->cursor; at < end;) {
            uint64_t header = load64(tracer.arena, at);
            if (!(header & FILLER) && shape_in(collector, header)->run_count)
                scan(tracer, at, header, adjust);
            at += extent_of(collector, header);
        }
    }
    large_sweep(&collector->large, false);
    treat(collector, &collector->large.region, IGNORE);
    for (address object = collector->large.first; object;
         object = large_next(&collector->large, object))
        scan(tracer, object, load64(tracer.arena, object), adjust);
}

static OUT_OF_LINE void move_objects(struct slider *slider, const struct bump_range *space,
                                     address from)
{
    struct collector *collector = &slider->collector;
    struct tracer tracer = tracer_of(collector);
    uint64_t payload = collector->manager.payload_offset;
    for (address at = MAX(from, space->region.base), end = space->cursor, next; at < end;
         at = next) {
        uint64_t header = load64(tracer.arena, at);
        next = at + extent_of(collector, header);
        if (!(header & MARKED))
            continue;
        count_one(tracer.arena, SLIDE_MOVE);
        address copy = adjust(tracer, at);
        copy_words(tracer.arena, copy, at, next - at);
        store64(tracer.arena, copy, without_flags(header));
        payload_moved(collector->manager.mutator, header_slot(header), at + payload, copy + payload,
                      shape_in(collector, header)->bytes);
    }
}

void slide(struct slider *slider)
{
    trace_with(&slider->collector, mark, mark);

    address base = slider->spaces[0]->region.base;
    struct placing placing = {.place = base, .limit = base + slider->capacities[0]};
    slider->in_first_space = (struct amount){0};
    for (unsigned source = 0; source < slider->space_count; source++)
        place_space(slider, &placing, source);
    address cursors[MOST_SLIDING_SPACES] = {0};
    for (unsigned index = 0; index < slider->space_count; index++) {
        struct bump_range *space = slider->spaces[index];
        slider->ends[index] = index < placing.space ? slider->ends[index] : placing.place;
        uint64_t bytes = slider->ends[index] - (index ? slider->ends[index - 1] : base);
        cursors[index] = space->region.base + bytes;
        bump_resize(space, MAX(space->region.used_pages, pages_for(bytes)));
    }

    adjust_pointers(slider);
    for (unsigned source = 0; placing.first_moved && source < slider->space_count; source++)
        move_objects(slider, slider->spaces[source], source ? 0 : placing.first_moved);
    for (unsigned index = 0; index < slider->space_count; index++)
        bump_cut(slider->spaces[index], cursors[index]);
}
