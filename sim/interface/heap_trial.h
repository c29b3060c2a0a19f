/* Has a collector find out in one replay how large a heap it needs. Where it would give up, it
 * raises its limit by a step and goes on. A collector is handed this as `prepared`. */
#ifndef SIM_INTERFACE_HEAP_TRIAL_H
#define SIM_INTERFACE_HEAP_TRIAL_H

#include "sim/interface/operations.h"

struct heap_trial {
    uint64_t pages; /* the limit, at first and then as raised; the setup's heap is its greatest */
    uint64_t step_pages;

    /* The run ends at the first complete collection that takes its effort past this. */
    uint64_t most_effort;
    bool is_cut_short;

    /* At that collection: the reachable bytes, and the pages less those free for new objects. */
    uint64_t reachable_bytes, needed_pages;
};

/* A rough price of the collections so far, in nanoseconds of the simulator's own time. It is made
 * of counts, so that a search is repeatable. */
static inline uint64_t collecting_effort(const uint64_t operations[OPERATION_COUNT])
{
    return 16 * (operations[OPERATION_SCAN_OBJECT] + operations[OPERATION_EVACUATE] +
                 operations[OPERATION_SLIDE_LIVE] + operations[OPERATION_BLOCK_SURVEY]) +
           3 * (operations[OPERATION_SCAN_FIELD] + operations[OPERATION_ROOT] +
                operations[OPERATION_SLIDE_ADJUST]) +
           operations[OPERATION_CELL_SWEEP] + operations[OPERATION_MARK_WORD] +
           operations[OPERATION_LINE_COUNT];
}

#endif
