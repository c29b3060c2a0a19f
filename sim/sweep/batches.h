/* A batch is the unit of a sweep's work, for a thread or for a cluster's task: points of one curve,
 * which unpack their tape once for all, or the search for the curve's minimum heap. Costs and sizes
 * here are estimates that divide the work; no result depends on them. */
#ifndef SIM_SWEEP_BATCHES_H
#define SIM_SWEEP_BATCHES_H

#include "sim/sweep/sweep.h"

enum { MOST_POINTS_IN_BATCH = 16 };

struct batch {
    struct curve *curve;
    size_t count; /* 0 for the search */
    struct sweep_point *points[MOST_POINTS_IN_BATCH];
    double cost;
    uint64_t host_bytes;
};

struct progress {
    int done, total;
};

/* The cost of a point that seldom collects. */
static inline double plain_cost(const struct curve *curve)
{
    return (double)total_events(&curve->trace->tape->summary->totals);
}

void add_pending(struct curve *curve, struct sweep_point *point);

/* Whether the search must come before the curve's pending points. */
bool needs_search(const struct curve *curve);
struct batch search_batch(struct curve *curve);

/* Takes the first pending point, and as many of the next as keep within the limits. */
struct batch take_batch(struct curve *curve, double most_cost, uint64_t most_bytes);

/* Stores what it finds. */
void run_batch(const struct batch *batch);

/* Counts the points, and says if some were done earlier. */
struct progress start_progress(const struct sweep *sweep);

#endif
