/* Every flag of an object's header word is handed out here. A new object has none set.
 *
 * The groups after the first use the same bits again, so one object takes flags from only one of
 * them: which, its space and its collector decide. */
#ifndef SIM_INTERFACE_HEADER_H
#define SIM_INTERFACE_HEADER_H

#include "sim/interface/manager.h"

/* Any object. */
enum { FORWARDED = 1 /* it has been copied, and the rest of the word is the copy's address */ };

/* Objects in cells, lines, semispaces, a nursery or pages of their own. */
enum {
    WATCHED = 2,      /* the next write to it runs the object barrier */
    COUNTED = 4,      /* its pointers are in their targets' counts, or will be by the next pause */
    DOOMED = 8,       /* it is in the table of objects whose count has been zero */
    CANDIDATE = 16,   /* it is in the buffer of possible roots of garbage cycles */
    COLOUR_UNIT = 32, /* two bits: Immix's mark, or the state of trial deletion */
    COLOUR_MASK = 3 * COLOUR_UNIT,
    COUNT_UNIT = 128, /* the bits from here up: its reference count, unless that has a word */
    MOST_COUNT_BITS = FLAG_BITS - 7,
    FIRST_PLAN_FLAG = COUNT_UNIT /* a plan that does not count may use those bits as it likes */
};

/* Objects in a sliding space. */
enum {
    MARKED = 2,
    FILLER = 4,    /* the word starts a gap and no object, and the rest of it is the length */
    STAYS = 8,     /* a young collection had no room to copy it */
    AGE_UNIT = 16, /* four bits: the young collections that it has survived */
    OLDEST_AGE = 15,
    AGE_MASK = OLDEST_AGE * AGE_UNIT,
    PLACE_SHIFT = 4 /* while it slides, the bits from here up replace the age: its new address, in
                       words past that of the first object on its page */
};

/* Objects made of fixed blocks. */
enum { DEPTH_MASK = 31 /* the links from an array's first block to a leaf; 0 if it is flat */ };

static_assert(PAGE_BYTES / WORD_BYTES << PLACE_SHIFT <= 1 << FLAG_BITS, "a place fits the flags");
static_assert(COUNT_UNIT << MOST_COUNT_BITS == 1 << FLAG_BITS, "a count fills the flags");

INLINE uint64_t without_flags(uint64_t header)
{
    return header >> FLAG_BITS << FLAG_BITS;
}

INLINE uint64_t coloured(uint64_t header, uint64_t colour)
{
    return (header & ~(uint64_t)COLOUR_MASK) | colour;
}

#endif
