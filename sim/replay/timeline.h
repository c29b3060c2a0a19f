/* Resident memory over a run, in a bounded number of points.
 *
 * A point is taken whenever memory has moved by a hundredth of its peak. Time is cut into spans,
 * which double as the run goes on. Each keeps its lowest, its highest and its last point, so no
 * burst is lost, nor what stays after one. */
#ifndef SIM_REPLAY_TIMELINE_H
#define SIM_REPLAY_TIMELINE_H

#include "sim/machine/machine.h"

enum { TIMELINE_SPANS = 64, POINTS_OF_A_SPAN = 3 };

struct memory_point {
    uint64_t cycles;
    uint64_t heap_pages, resident_pages;
    uint64_t number; /* from 1, in the order taken; 0 if there is no point */
};

/* Starts as all zeroes. */
struct timeline {
    struct memory_point spans[TIMELINE_SPANS][POINTS_OF_A_SPAN];
    unsigned span_shift;
    struct memory_point latest;
    uint64_t highest;
    uint64_t quiet_from, quiet_pages; /* the range of resident pages that calls for no point */
};

static inline uint64_t resident_pages(const struct machine *machine)
{
    return machine->touched_pages + machine->spare_pages + machine->touched_outside;
}

static inline bool timeline_wants_point(const struct timeline *timeline,
                                        const struct machine *machine)
{
    return resident_pages(machine) - timeline->quiet_from >= timeline->quiet_pages;
}

/* Adds the present, and before it any new peak that has come and gone. */
void timeline_add(struct timeline *timeline, const struct machine *machine, uint64_t cycles);

/* Fills `points` in order of time, and returns their number. */
unsigned timeline_points(const struct timeline *timeline,
                         struct memory_point points[TIMELINE_SPANS * POINTS_OF_A_SPAN]);

#endif
