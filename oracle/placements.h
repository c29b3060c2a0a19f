/* How much memory each placement of free holds. Time is measured in bytes allocated. */
#ifndef ORACLE_PLACEMENTS_H
#define ORACLE_PLACEMENTS_H

#include "oracle/history.h"

enum { CURVE_POINTS = 400 };

/* All but `peak_before_begin` count from `begin` on. */
struct placement {
    uint64_t peak_bytes, peak_before_begin;
    uint64_t peak_clock; /* the first at which it holds `peak_bytes` */
    uint64_t average_bytes;
    uint64_t never_freed_bytes;
    uint64_t leaked_bytes; /* those of them that are unreachable at the end */
    double drag;           /* sum over objects of bytes x bytes allocated from last use to free */
    uint64_t curve[CURVE_POINTS]; /* the most held in each equal slice of time; 0 if no `new` ends
                                     in it */
};

struct placements {
    uint64_t measured_bytes; /* allocated after `begin` */
    struct placement by_oracle[ORACLE_COUNT];
};

/* Time as bytes allocated. */
struct byte_clock {
    const struct history *history;
    uint64_t *allocated; /* by clock: the bytes of the objects born by then */
    uint64_t *freed;     /* by clock: room for the bytes that die then; zero to start with */
};

struct byte_clock byte_clock_start(const struct history *history);
void byte_clock_free(struct byte_clock *timeline);

void measure_placements(const struct byte_clock *timeline, struct placements *placements);

#endif
