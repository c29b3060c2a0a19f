/* The caches of a machine, made from their geometry. */
#ifndef SIM_MACHINE_CACHE_H
#define SIM_MACHINE_CACHE_H

#include "sim/machine/spec.h"
#include "support/lru.h"

#define NO_LINE UINT64_MAX

struct cache cache_create(struct geometry geometry);
void cache_free(struct cache *cache);

/* Sends an access down from `level` until a cache has it, filling and counting those that do not.
 * The levels are neither inclusive nor exclusive. */
static inline void descend(struct cache caches[CACHE_LEVELS], int level, uint64_t address,
                           uint64_t misses[CACHE_LEVELS])
{
    for (; level < CACHE_LEVELS && caches[level].sets; level++) {
        if (cache_access(&caches[level], address))
            return;
        misses[level]++;
    }
}

#endif
