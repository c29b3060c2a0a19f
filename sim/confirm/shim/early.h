/* A malloc library may bring the C++ library, whose constructor allocates. If the program needs
 * that too, its libraries now start in another order than the trace's. So an allocation of theirs
 * that comes before its cue waits here, in case a later one shows that it was only early. */
#ifndef SIM_CONFIRM_SHIM_EARLY_H
#define SIM_CONFIRM_SHIM_EARLY_H

#include "sim/confirm/shim/library.h"

struct early_block {
    struct request request;
    void *start;
};

void early_add(struct early_block block);

/* A constructor's allocation has met its cue, so those before it may be the program's too. */
void early_admit(void);

/* The oldest that is admitted, or null. */
const struct early_block *early_first(void);
void early_remove_first(void);

#endif
