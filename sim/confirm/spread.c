#include "sim/confirm/spread.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#define RISK_ON_EACH_SIDE 0.025

static int compare_values(const void *first, const void *second)
{
    double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

/* The sign test. Each value falls below the true median as a coin falls, so the k-th least lies
 * above it only if fewer than k do. Returns the greatest k for which that is unlikely, or 0. */
static size_t bounding_rank(size_t count)
{
    double chance = ldexp(1, -(int)count), risk = chance;
    size_t rank = 0;
    while (risk <= RISK_ON_EACH_SIDE) {
        chance *= (double)(count - rank) / (double)(rank + 1);
        risk += chance;
        rank++;
    }
    return rank;
}

struct spread spread_of(double *values, size_t count)
{
    assert(count && count <= MOST_VALUES);
    qsort(values, count, sizeof *values, compare_values);
    size_t rank = bounding_rank(count);
    return (struct spread){.median = (values[(count - 1) / 2] + values[count / 2]) / 2,
                           .least = values[0],
                           .most = values[count - 1],
                           .has_interval = rank,
                           .low = rank ? values[rank - 1] : NAN,
                           .high = rank ? values[count - rank] : NAN};
}
