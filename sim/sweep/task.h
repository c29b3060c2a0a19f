/* A cluster's task: a batch that one heapsim writes down, and another runs on a node. */
#ifndef SIM_SWEEP_TASK_H
#define SIM_SWEEP_TASK_H

#include "sim/sweep/batches.h"

/* Where the tapes of a sweep on a cluster are kept, so that the nodes see them. */
void share_tapes(const char *sweep_folder);

json_t *describe_task(const struct sweep *sweep, const struct batch *batch);

/* Runs an item of a file that holds a list of tasks. It fails unless this node has the same
 * heapsim, trace and library as the computer that wrote the file. */
void run_task(const char *path, size_t index);

#endif
