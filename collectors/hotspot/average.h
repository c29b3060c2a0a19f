/* The running average by which HotSpot's Serial and Parallel collectors look ahead. */
#ifndef COLLECTORS_HOTSPOT_AVERAGE_H
#define COLLECTORS_HOTSPOT_AVERAGE_H

#include <glib.h>
#include <math.h>
#include <stdint.h>

/* Starts as all zeroes. */
struct average {
    double mean, deviation;
    uint64_t count;
};

/* The mean is plain at first, until the latest sample would weigh less than `least_percent`. With
 * `skips_zero`, a sample of 0 leaves the deviation alone. */
static inline void add_sample(struct average *average, double value, unsigned least_percent,
                              bool skips_zero)
{
    average->count++;
    uint64_t percent = MAX(100 / average->count, least_percent);
    double weight = (double)percent / 100;
    average->mean += weight * (value - average->mean);
    if (value > 0 || !skips_zero)
        average->deviation += weight * (fabs(value - average->mean) - average->deviation);
}

/* What the next sample is unlikely to exceed. */
static inline double padded(const struct average *average)
{
    return average->mean + 3 * average->deviation;
}

#endif
