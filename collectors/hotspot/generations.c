#include "collectors/hotspot/generations.h"

enum { CHUNK_PAGES = 8 };

void start_generations(struct generations *heap)
{
    sliding_lay_out(&heap->slider, RANGE_COUNT, true);
    heap->collector.most_small_bytes = UINT64_MAX;
    heap->collector.references.young_base = heap->slider.storage[EDEN].region.base;
}

bool extend_range(struct generations *heap, unsigned index, uint64_t bytes)
{
    if (bytes > room_in(heap, index)) {
        heap->has_overflowed |= index == TO;
        return false;
    }
    bump_resize(heap->slider.ranges[index],
                MIN(pages_for(used_in(heap, index) + bytes) + CHUNK_PAGES,
                    heap->slider.capacities[index] / PAGE_BYTES));
    return true;
}

void start_scavenge(struct generations *heap)
{
    invariant(!used_in(heap, TO) && !heap->promotion_failed);
    heap->collector.survivors = heap->old;
    heap->has_overflowed = false;
    memset(heap->bytes_by_age, 0, sizeof heap->bytes_by_age);
    condemn(&heap->slider.space, &heap->slider.ranges[EDEN]->region);
    condemn(&heap->slider.space, &heap->slider.ranges[FROM]->region);
}

/* After a promotion has failed, turns the originals of what was copied into gaps. */
static void mend(struct collector *collector, const struct bump_range *range)
{
    struct arena *arena = collector->manager.arena;
    for (address at = range->region.base, bytes; at < range->cursor; at += bytes) {
        count_one(arena, SLIDE_DEAD);
        uint64_t header = load64(arena, at);
        bytes =
            extent_of(collector, header & FORWARDED ? load64(arena, header - FORWARDED) : header);
        if (header & FORWARDED)
            store64(arena, at, bytes | FILLER);
    }
}

void swap_survivor_spaces(struct generations *heap)
{
    struct bump_range **ranges = heap->slider.ranges, *filled = ranges[TO];
    ranges[TO] = ranges[FROM];
    ranges[FROM] = filled;
}

uint64_t finish_scavenge(struct generations *heap, address old_end)
{
    struct collector *collector = &heap->collector;
    collector->young_bytes = collector->survivors.bytes - heap->old.bytes;
    for (unsigned index = EDEN; index <= FROM; index++) {
        if (heap->promotion_failed)
            mend(collector, heap->slider.ranges[index]);
        else
            bump_clear(heap->slider.ranges[index]);
    }
    finish_collection(collector);
    return old_range(heap)->cursor - old_end;
}

void compact_generations(struct generations *heap)
{
    struct collector *collector = &heap->collector;
    struct bump_range *old = old_range(heap);
    address old_end = old->cursor;
    slide(&heap->slider, &heap->large);
    finish_collection(collector);
    heap->old = heap->slider.in_first_range;
    fill_cards(collector->manager.arena, &heap->cards, old->region.base, MAX(old_end, old->cursor),
               collector->survivors.objects > heap->old.objects);
    heap->promotion_failed = false;
}
