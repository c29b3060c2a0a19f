/* When HotSpot's Serial and G1 collectors promote an object. */
#ifndef COLLECTORS_HOTSPOT_TENURING_H
#define COLLECTORS_HOTSPOT_TENURING_H

#include "sim/interface/header.h"

/* The least age at which the survivors up to it take more than `wanted` bytes, or else `most`. */
static inline uint64_t age_to_tenure(const uint64_t bytes_by_age[OLDEST_AGE + 1], uint64_t wanted,
                                     uint64_t most)
{
    uint64_t age = 1;
    for (uint64_t bytes = 0; age < most && (bytes += bytes_by_age[age]) <= wanted;)
        age++;
    return most ? age : 0;
}

#endif
