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

typedef unsigned __int128 wide_count;

/* Measures the placements as a pass goes through the births and deaths. */
struct placement_meter {
    const struct trace_totals *totals;
    struct placements *placements;
    uint64_t allocated; /* so far */
    uint32_t clock;
    uint64_t slice_bytes;
    size_t slice;
    uint64_t held[ORACLE_COUNT];
    wide_count drag[ORACLE_COUNT], integral[ORACLE_COUNT];
};

struct placement_meter meter_start(const struct trace_totals *totals,
                                   struct placements *placements);

/* Comes after the last death of each clock, the trace's last included. */
void meter_end_of_clock(struct placement_meter *meter);

/* `replaced` has by oracle the bytes of a resized object that it frees now, which do not count
 * beside the new one's. That object's death is measured later, as any is. */
void meter_birth(struct placement_meter *meter, uint64_t bytes,
                 const uint64_t replaced[ORACLE_COUNT]);

/* `used_at` is what `allocated` was at the object's last use. */
void meter_death(struct placement_meter *meter, enum oracle oracle, uint64_t bytes,
                 uint64_t used_at);

/* For an object that the oracle never frees, at any time after its last use. */
void meter_survivor(struct placement_meter *meter, enum oracle oracle, uint64_t bytes,
                    uint64_t used_at, bool is_leaked);

void meter_finish(struct placement_meter *meter);

#endif
