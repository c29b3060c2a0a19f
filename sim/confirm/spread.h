/* The middle and the spread of a few measurements, with no assumption on their distribution. */
#ifndef SIM_CONFIRM_SPREAD_H
#define SIM_CONFIRM_SPREAD_H

#include <stddef.h>

/* Past the second, 2^-count would underflow. */
enum { FEWEST_FOR_INTERVAL = 6, MOST_VALUES = 1000 };

struct spread {
    double median, least, most;
    bool has_interval;
    double low, high; /* the true median lies between these with at least 95% confidence */
};

/* Sorts the values, of which there is at least one. */
struct spread spread_of(double *values, size_t count);

#endif
