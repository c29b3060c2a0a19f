/* Where a search for the minimum heap starts, and the grid that it moves on. */
#ifndef SIM_RUNS_HEAP_BOUND_H
#define SIM_RUNS_HEAP_BOUND_H

#include "sim/replay/replay.h"

#define MOST_HEAP_BYTES (UINT64_C(1) << 44)

enum {
    STEPS_TO_PEAK = 50,
    MOST_ROUNDING_BYTES = 12 * PAGE_BYTES /* of a heap that never fragments, to whole pages */
};

struct bound {
    uint64_t bytes;
    bool is_tight; /* so many bytes, and the rounding, are also enough */
};

/* The peak of the room that the reachable objects take in this collector. No smaller heap fits. */
struct bound find_lower_bound(const struct tape *tape, const struct manager_type *type);

static inline uint64_t heap_at(const struct tape *tape, uint64_t step)
{
    return divide_up(step * MAX(tape_peak(tape, ORACLE_REACH), STEPS_TO_PEAK), STEPS_TO_PEAK);
}

/* The last step of the grid whose heap is at most so many bytes. */
static inline uint64_t step_below(const struct tape *tape, uint64_t bytes)
{
    return bytes * STEPS_TO_PEAK / heap_at(tape, STEPS_TO_PEAK);
}

/* The first heap on the grid that has at least so many bytes, which are not 0. */
static inline uint64_t round_up_to_grid(const struct tape *tape, uint64_t bytes)
{
    return heap_at(tape, step_below(tape, bytes - 1) + 1);
}

#endif
