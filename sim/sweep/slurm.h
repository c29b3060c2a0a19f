/* Slurm's commands, for one job array at a time. */
#ifndef SIM_SWEEP_SLURM_H
#define SIM_SWEEP_SLURM_H

#include <glib.h>
#include <stdint.h>

/* The numbers are 0 for no limit. */
struct slurm {
    GPtrArray *sbatch_options; /* may be null */
    int most_at_once;
    int most_in_array;
    const char *program; /* the heapsim that the nodes run */
};

struct job_array {
    const char *folder; /* absolute and new; its base name is the job's name */
    const char *tasks_path;
    guint count;
    uint64_t task_bytes; /* asked for unless the user's options set the memory */
};

/* Fails unless the cluster answers, and lowers `most_in_array` to the cluster's own limit. */
void contact_slurm(struct slurm *slurm);

/* Returns once no task is left in the queue, however they ended. If heapsim is interrupted
 * meanwhile, it cancels them and does not return. */
void run_job_array(const struct slurm *slurm, const struct job_array *array);

/* The caller frees it. */
char *task_log_path(const struct job_array *array, guint index);

#endif
