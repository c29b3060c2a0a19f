/* Sliding compaction in four passes (Lisp 2): mark, give each live object its place, adjust the
 * pointers, and move. Objects keep their order. */
#ifndef COLLECTORS_SLIDING_H
#define COLLECTORS_SLIDING_H

#include "collectors/tracer.h"

enum { MOST_SLIDING_SPACES = 4 };

/* The header's flags in a space that slides. */
enum {
    MARKED = 2,
    FILLER = 4,     /* no object, but a gap; the rest of the word is its length */
    PLACE_SHIFT = 4 /* from here, while it is marked: its place, in words past its page's first */
};

/* A collector that is the start of a larger struct. Objects fill the first space, then the next. */
struct slider {
    struct collector collector;
    struct bump_range *spaces[MOST_SLIDING_SPACES];
    uint64_t capacities[MOST_SLIDING_SPACES];
    unsigned space_count;
    uint64_t dead_wood; /* so many bytes of gaps may stay, where that saves moving objects */
    address places;     /* a table by page: the place of its first live object */
    address starts;     /* if not 0, a table by card of the first space: words back to its object */

    /* Places count on from the first space's base, as if the spaces were one. */
    uint64_t ends[MOST_SLIDING_SPACES]; /* the place at which each ends */
    struct amount in_first_space;
};

/* Between collector_start and collector_open. */
void slider_start(struct slider *slider);

/* Between prepare_all and finish_collection, in place of a trace. */
void slide(struct slider *slider);

INLINE address start_entry(const struct slider *slider, address card_start)
{
    return slider->starts + card_start / CARD_BYTES * sizeof(uint32_t);
}

INLINE void note_start(struct arena *arena, struct slider *slider, address object, uint64_t bytes)
{
    for (address card = align_up(object, CARD_BYTES); card < object + bytes; card += CARD_BYTES) {
        count_one(arena, CARD_START);
        store32(arena, start_entry(slider, card), (card - object) / WORD_BYTES);
    }
}

/* Of an object or a gap. */
INLINE uint64_t extent_of(const struct collector *collector, uint64_t header)
{
    return header & FILLER ? header - FILLER : object_bytes(collector, shape_in(collector, header));
}

INLINE uint64_t without_flags(uint64_t header)
{
    return header >> FLAG_BITS << FLAG_BITS;
}

#endif
