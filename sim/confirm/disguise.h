/* Many programs copy their environment, so one that is to repeat its allocations must see the
 * variables that it saw under the recorder, and none of those that set up this run. */
#ifndef SIM_CONFIRM_DISGUISE_H
#define SIM_CONFIRM_DISGUISE_H

#include "sim/confirm/confirmation.h"
#include "sim/confirm/protocol.h"

/* Writes the edits with which the shim makes it so. */
void write_disguise(const struct confirmation *confirmation, const struct contender *contender,
                    char edits[EDIT_BYTES]);

#endif
