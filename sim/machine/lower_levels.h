/* The accesses that are on their way to L2 and L3. Nothing depends on those caches but their counts
 * of misses, so the accesses wait and go through in batches, a level at a time. The host can then
 * fetch a batch's sets side by side, where it would wait for each in turn. */
#ifndef SIM_MACHINE_LOWER_LEVELS_H
#define SIM_MACHINE_LOWER_LEVELS_H

#include "sim/machine/cache.h"

enum { DESCENTS_IN_BATCH = 96 };

struct descents {
    unsigned count;
    struct descent {
        uint64_t address;
        uint64_t *misses; /* by level */
    } waiting[DESCENTS_IN_BATCH];
};

/* Has the effect of `descend` from L2 for each that waits, in order. */
void finish_descents(struct descents *descents, struct cache caches[CACHE_LEVELS]);

static inline void start_descent(struct descents *descents, struct cache caches[CACHE_LEVELS],
                                 struct descent descent)
{
    descents->waiting[descents->count++] = descent;
    if (descents->count == DESCENTS_IN_BATCH)
        finish_descents(descents, caches);
}

#endif
