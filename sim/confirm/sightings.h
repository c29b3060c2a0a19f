/* Checks, through the witness, that a command ran the trace's program with the chosen malloc. */
#ifndef SIM_CONFIRM_SIGHTINGS_H
#define SIM_CONFIRM_SIGHTINGS_H

#include "sim/confirm/trial.h"

/* Comes after all other preloads. */
void set_up_witness(struct trial *trial);

/* Whether some program's `new` was that of a linked allocator, which does not call malloc. */
bool saw_foreign_new(const struct trial *trial);

/* Fails if the malloc was not the contender's, and adds cautions on what else ran. */
void check_sightings(struct confirmation *confirmation, const struct contender *contender,
                     const struct trial *trial);

#endif
