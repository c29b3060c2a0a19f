/* Runs the command under every contender, round after round. */
#ifndef SIM_CONFIRM_ROUNDS_H
#define SIM_CONFIRM_ROUNDS_H

#include "sim/confirm/trial.h"

/* A run that is not measured, with the program's own frees. It warms the file cache, and checks the
 * set-up. Returns false if it was interrupted. */
bool rehearse(struct confirmation *confirmation, struct contender *contender, struct trial *trial);

/* Rehearses each contender, and then fills in the samples until an interruption. */
void run_rounds(struct confirmation *confirmation, int rounds);

#endif
