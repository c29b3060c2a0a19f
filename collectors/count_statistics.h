/* What Shahriyar, Blackburn and Frampton (2012) measured of reference counts. A counting collector
 * that does not move objects tallies these on request, at no charge. */
#ifndef COLLECTORS_COUNT_STATISTICS_H
#define COLLECTORS_COUNT_STATISTICS_H

#include "sim/interface/arena.h"

/* An object is new until the end of its first collection. */
enum count_source {
    ROOT_INCREMENTS,
    NEW_INCREMENTS, /* from the fields of new objects */
    OLD_INCREMENTS, /* from the fields of old objects that were written to */
    ROOT_DECREMENTS,
    BIRTH_DECREMENTS,
    OVERWRITE_DECREMENTS, /* from what old objects held before they were written to */
    NEW_DEATH_DECREMENTS,
    OLD_DEATH_DECREMENTS,
    COUNT_SOURCES
};

enum { TALLIED_BITS = 8, TALLIED_COUNTS = (1 << TALLIED_BITS) + 1 };

struct count_statistics {
    uint64_t operations[COUNT_SOURCES];
    uint64_t reached[TALLIED_COUNTS]; /* by count: the objects whose count got that high */
    uint64_t overflow_operations[TALLIED_BITS + 1]; /* by number of bits: the operations on objects
                                                       whose count outgrows so many */
    uint64_t born, born_bytes;                      /* up to the last collection */
    uint64_t survived, survived_bytes;              /* reachable at their first collection */
    uint64_t died_by_counting, died_by_tracing;
};

struct tally {
    struct count_statistics *totals; /* null if nothing is tallied */
    struct object_tally *objects;    /* by address */
    size_t bytes;
    uint32_t epoch;
    uint64_t born, born_bytes; /* in this epoch */
    enum count_source source;  /* of the operations under way */
};

void tally_start(struct tally *tally, struct count_statistics *totals, const struct arena *arena);
void tally_free(struct tally *tally);
void tally_birth(struct tally *tally, address object, uint64_t bytes);
void tally_death(struct tally *tally, address object);
void tally_survivor(struct tally *tally, address object, uint64_t bytes);
bool tally_is_new(const struct tally *tally, address object);

/* Notes an increment or a decrement that leaves the object with this `count`. */
void tally_operation(struct tally *tally, address object, uint64_t count);
void tally_collection(struct tally *tally, uint64_t died_by_tracing);

#endif
