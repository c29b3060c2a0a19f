/* Which runs would mean nothing on a trace, or cannot be made on this computer. */
#ifndef SIM_APPLICABILITY_H
#define SIM_APPLICABILITY_H

#include "allocators/manager.h"
#include "tape/tape.h"

/* Null, or the reason, which the caller frees. A collector ignores `oracle`. */
char *why_not_applicable(const struct tape *tape, const struct manager_type *type,
                         enum oracle oracle);

/* Ends the program if there is a reason. */
void require_applicable(const struct tape *tape, const struct manager_type *type,
                        enum oracle oracle);

#endif
