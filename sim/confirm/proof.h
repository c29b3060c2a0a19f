/* Tests an oracle on the real program: with each block overwritten as the oracle frees it, the
 * program must do just what it does in a plain run. */
#ifndef SIM_CONFIRM_PROOF_H
#define SIM_CONFIRM_PROOF_H

#include "sim/confirm/confirmation.h"

/* Fails with the reason unless it holds for every contender. Returns what was compared, or null if
 * it was interrupted. */
json_t *prove_oracle(struct confirmation *confirmation);

#endif
