/* A place takes nine bits of the header and a word for each page, so objects need no extra word.
 * Each run of dead objects becomes one gap, which the later passes skip. An object that keeps its
 * place loses its mark at once, and pointers to it need no look at the table.
 *
 * No object moves up into a range that still holds any, so moving in order overwrites nothing. */
#include "collectors/spaces/sliding.h"

static void add_range(struct sliding_space *slider)
{
    struct bump_range *range = &slider->storage[slider->range_count];
    bump_start(range, &slider->space.collector->pool, REGION_OBJECTS, 1);
    slider->capacities[slider->range_count] = slider->space.collector->manager.arena->capacity;
    slider->ranges[slider->range_count++] = range;
}

void sliding_start(struct space *space, struct choices choices)
{
    (void)choices;
    add_range((struct sliding_space *)space);
}

void sliding_lay_out(struct sliding_space *slider, unsigned range_count, bool notes_starts)
{
    struct arena *arena = slider->space.collector->manager.arena;
    g_assert(range_count <= MOST_SLIDING_RANGES);
    while (slider->range_count < range_count)
        add_range(slider);
    slider->places = arena_carve(arena, 1);
    slider->starts = notes_starts ? arena_carve(arena, 1) : 0;
}

address sliding_allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity)
{
    return extend_and_allocate(space->collector, ((struct sliding_space *)space)->storage, shape,
                               identity);
}

void sliding_prepare(struct space *space, bool is_full)
{
    struct sliding_space *slider = (struct sliding_space *)space;
    for (unsigned index = 0; is_full && index < slider->range_count; index++)
        condemn(space, &slider->ranges[index]->region);
}

void sliding_census(const struct space *space, struct census *census)
{
    const struct sliding_space *slider = (const struct sliding_space *)space;
    for (unsigned index = 0; index < slider->range_count; index++)
        bump_census(slider->ranges[index], census);
}

INLINE address place_entry(const struct sliding_space *slider, address object)
{
    return slider->places + object / PAGE_BYTES * WORD_BYTES;
}

struct placing {
    unsigned range;  /* that is being filled */
    uint64_t place;  /* the next */
    uint64_t limit;  /* the place at which that range is full */
    address page;    /* of the last object that moves */
    uint64_t origin; /* the place of the first there */
    address first_moved;
};

static OUT_OF_LINE void fill_next_range(struct sliding_space *slider, struct placing *placing,
                                        unsigned source, uint64_t bytes)
{
    while (placing->place + bytes > placing->limit && placing->range + 1 < slider->range_count &&
           /* NOLINTNEXTLINE(*ArrayBound): range_count is within the array */
           (placing->range < source || is_empty(slider->ranges[placing->range + 1]))) {
        slider->ends[placing->range++] = placing->place;
        placing->limit = placing->place + slider->capacities[placing->range];
    }
}

INLINE address address_of(const struct sliding_space *slider, uint64_t place)
{
    if (likely(place < slider->ends[0]))
        return place;
    unsigned range = 1;
    while (place >= slider->ends[range])
        range++;
    return slider->ranges[range]->region.base + place - slider->ends[range - 1];
}

INLINE void take_place(struct sliding_space *slider, struct placing *placing, uint64_t bytes)
{
    if (slider->starts && !placing->range)
        note_start(slider->space.collector->manager.arena, slider->starts, placing->place, bytes);
    placing->place += bytes;
}

INLINE uint64_t place_object(struct sliding_space *slider, struct placing *placing, unsigned source,
                             address object, uint64_t header)
{
    struct arena *arena = slider->space.collector->manager.arena;
    const struct shape *shape = shape_in(slider->space.collector, header);
    uint64_t bytes = object_bytes(slider->space.collector, shape);
    count_one(arena, SLIDE_LIVE);
    if (unlikely(placing->place + bytes > placing->limit))
        fill_next_range(slider, placing, source, bytes);
    header = without_flags(header);
    if (placing->place != object || placing->range) {
        if (unlikely(object / PAGE_BYTES != placing->page)) {
            placing->page = object / PAGE_BYTES;
            placing->first_moved = placing->first_moved ? placing->first_moved : object;
            store64(arena, place_entry(slider, object), placing->origin = placing->place);
        }
        header |= MARKED | (placing->place - placing->origin) / WORD_BYTES << PLACE_SHIFT;
    }
    store64(arena, object, header);
    if (!placing->range) {
        slider->in_first_range.objects++;
        slider->in_first_range.bytes += SIMULATED ? shape->bytes : 0;
    }
    take_place(slider, placing, bytes);
    return bytes;
}

static OUT_OF_LINE void place_range(struct sliding_space *slider, struct placing *placing,
                                    unsigned source)
{
    struct arena *arena = slider->space.collector->manager.arena;
    address end = slider->ranges[source]->cursor;
    for (address at = slider->ranges[source]->region.base; at < end;) {
        address gap = at;
        uint64_t header = 0;
        for (; at < end && !((header = load64(arena, at)) & MARKED);
             at += extent_of(slider->space.collector, header))
            count_one(arena, SLIDE_DEAD);
        if (at > gap)
            store64(arena, gap, (at - gap) | FILLER);
        if (at == end)
            return;
        if (at > gap && !placing->first_moved && !source && at - gap <= slider->gap_allowance) {
            slider->gap_allowance -= at - gap;
            take_place(slider, placing, at - gap);
        }
        at += place_object(slider, placing, source, at, header);
    }
}

static struct tracer tracer_for_adjusting(const struct sliding_space *slider)
{
    struct tracer tracer = tracer_of(slider->space.collector);
    tracer.context = slider;
    return tracer;
}

/* Returns where the object will be once it has moved. */
INLINE address adjust(struct tracer tracer, address object)
{
    const struct sliding_space *slider = tracer.context;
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

static OUT_OF_LINE void adjust_pointers(struct sliding_space *slider, struct large_space *large)
{
    struct collector *collector = slider->space.collector;
    struct tracer tracer = tracer_for_adjusting(slider);
    for (unsigned source = 0; source < slider->range_count; source++) {
        const struct bump_range *range = slider->ranges[source];
        for (address at = range->region.base, end = range->cursor; at < end;) {
            uint64_t header = load64(tracer.arena, at);
            if (!(header & FILLER) && shape_in(collector, header)->run_count)
                scan(tracer, at, header, adjust);
            at += extent_of(collector, header);
        }
    }
    large_space_release(&large->space); /* now, since the dead may point to what is no more */
    large->space.is_traced = false;
    for (address object = large->heap.first; object; object = large_next(&large->heap, object))
        scan(tracer, object, load64(tracer.arena, object), adjust);
}

static OUT_OF_LINE void move_objects(struct sliding_space *slider, const struct bump_range *range,
                                     address from)
{
    struct collector *collector = slider->space.collector;
    struct tracer tracer = tracer_for_adjusting(slider);
    uint64_t payload = collector->manager.payload_offset;
    for (address at = MAX(from, range->region.base), end = range->cursor, next; at < end;
         at = next) {
        uint64_t header = load64(tracer.arena, at);
        next = at + extent_of(collector, header);
        if (!(header & MARKED))
            continue;
        count_one(tracer.arena, SLIDE_MOVE);
        address copy = adjust(tracer, at);
        invariant(copy <= at || copy >= end);
        copy_words(tracer.arena, copy, at, next - at);
        store64(tracer.arena, copy, without_flags(header));
        payload_moved(collector->manager.mutator, header_slot(header), at + payload, copy + payload,
                      shape_in(collector, header));
    }
}

void slide(struct sliding_space *slider, struct large_space *large)
{
    invariant(slider->places && slider->space.is_traced &&
              slider->space.collector->space_count == 2);

    address base = slider->ranges[0]->region.base;
    struct placing placing = {.place = base, .limit = base + slider->capacities[0]};
    slider->in_first_range = (struct amount){0};
    for (unsigned source = 0; source < slider->range_count; source++)
        place_range(slider, &placing, source);
    address cursors[MOST_SLIDING_RANGES] = {0};
    for (unsigned index = 0; index < slider->range_count; index++) {
        struct bump_range *range = slider->ranges[index];
        slider->ends[index] = index < placing.range ? slider->ends[index] : placing.place;
        uint64_t bytes = slider->ends[index] - (index ? slider->ends[index - 1] : base);
        cursors[index] = range->region.base + bytes;
        bump_resize(range, MAX(range->region.used_pages, pages_for(bytes)));
    }

    adjust_pointers(slider, large);
    for (unsigned source = 0; placing.first_moved && source < slider->range_count; source++)
        move_objects(slider, slider->ranges[source], source ? 0 : placing.first_moved);
    for (unsigned index = 0; index < slider->range_count; index++)
        bump_cut(slider->ranges[index], cursors[index]);
}
