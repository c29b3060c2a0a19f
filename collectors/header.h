/* The flags in an object's header word. A new object has none set. */
#ifndef COLLECTORS_HEADER_H
#define COLLECTORS_HEADER_H

#include "sim/interface/barrier.h"

enum {
    FORWARDED = 1, /* the rest of the word is then the address of the object's copy */
    /* WATCHED, of sim/interface/barrier.h, is 2 */
    COUNTED = 4, /* its own pointers are in their targets' counts, or will be by the next pause */
    DOOMED = 8,  /* it is in the table of objects whose count has been zero */
    CANDIDATE = 16,   /* it is in the buffer of possible roots of garbage cycles */
    COLOUR_UNIT = 32, /* two bits: Immix's mark, or the state of trial deletion */
    COLOUR_MASK = 3 * COLOUR_UNIT,
    COUNT_UNIT = 128, /* the rest: a count, unless that has a word to itself */
    MOST_COUNT_BITS = FLAG_BITS - 7
};

#endif
