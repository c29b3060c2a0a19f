/* The pauses of a run, and what they leave the program. */
#ifndef SIM_REPLAY_PAUSES_H
#define SIM_REPLAY_PAUSES_H

#include "support/memory.h"

struct pause {
    uint64_t start, cycles;
};

typedef ARRAY(struct pause) pause_list; /* in order of time */

enum { PAUSE_BUCKETS = 64, MOST_WINDOWS = 42 };

struct pause_summary {
    uint64_t count, total, longest;
    uint64_t median, p90, p99;         /* each is the shortest that so many are no longer than */
    uint64_t by_length[PAUSE_BUCKETS]; /* of at most 2^index cycles, and more than half that */

    /* The least share of any window that is not in pauses. The last window is the whole run. */
    unsigned window_count;
    uint64_t windows[MOST_WINDOWS];
    double utilisation[MOST_WINDOWS];
};

/* The windows are a millisecond times the powers of two, 10 and 100. It reorders the list. */
void summarise_pauses(pause_list *pauses, uint64_t run_cycles, double cycles_a_millisecond,
                      struct pause_summary *summary);

#endif
