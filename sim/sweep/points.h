/* Finished points, a file each, so that a sweep resumes and sweeps can share a folder. */
#ifndef SIM_SWEEP_POINTS_H
#define SIM_SWEEP_POINTS_H

#include "sim/sweep/sweep.h"

/* Null if the point is absent or damaged, in which case it is run again. */
json_t *load_point(const char *path);
void store_point(const char *path, json_t *result);

/* A curve's minimum heap is kept in the same way, since the cache may drop it or be another
 * node's. It is 0 if absent or damaged. */
void load_minimum(struct curve *curve);
void store_minimum(const struct curve *curve);

#endif
