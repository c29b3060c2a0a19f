/* How much memory this process can use before it is killed or throttled. */
#ifndef SIM_SWEEP_MEMORY_LIMIT_H
#define SIM_SWEEP_MEMORY_LIMIT_H

#include <stdint.h>

/* The least of the computer's memory, a Slurm job's share, and the limits of the process's cgroups
 * and their ancestors. /proc and the cgroups' mounts are looked for under `root`. */
uint64_t memory_limit(const char *root);

#endif
