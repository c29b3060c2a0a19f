/* One real run of the command. */
#ifndef SIM_CONFIRM_TRIAL_H
#define SIM_CONFIRM_TRIAL_H

#include "sim/confirm/confirmation.h"
#include "sim/confirm/protocol.h"

/* Output goes to files, not to /dev/null, for which some programs skip their work. */
struct trial {
    char **environment;
    struct output output, errors;
    struct output vm_log, sightings;
    struct reading reading;
};

/* Starts with this process's environment. */
struct trial trial_start(void);
void trial_free(struct trial *trial);

#define SCOPED_TRIAL __attribute__((cleanup(trial_free))) struct trial

void set_variable(struct trial *trial, const char *name, const char *value);

/* Puts a library ahead of those that are already preloaded. */
void preload(struct trial *trial, const char *library);

/* Preloads one of the companions in the folder `confirm`. */
void preload_companion(struct trial *trial, const char *name);

/* Returns false if it was interrupted, and the reading is then of no use. */
bool run_trial(const struct confirmation *confirmation, struct trial *trial);

/* Null if it ended with status 0 or as the recorded run did; else how, for the caller to free. */
char *why_trial_failed(const struct confirmation *confirmation, const struct trial *trial);

/* A path by which another process can open a scratch file. The caller frees it. */
char *shared_path(const struct output *scratch);

/* What has been written to a scratch file so far. The caller frees it. */
GBytes *contents_of(const struct output *scratch);

#endif
