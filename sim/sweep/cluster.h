/* Runs a sweep as Slurm job arrays, over a folder that the nodes share. */
#ifndef SIM_SWEEP_CLUSTER_H
#define SIM_SWEEP_CLUSTER_H

#include "sim/sweep/slurm.h"
#include "sim/sweep/sweep.h"

/* Comes before open_traces, so that the tapes are made where the nodes find them. */
void prepare_cluster(const struct sweep *sweep, struct slurm *slurm, char **trace_paths);

/* Does what run_sweep does. */
void run_sweep_on_cluster(struct sweep *sweep, const struct slurm *slurm);

#endif
