/* Writes a tape's allocations, and one oracle's frees, as cues for the shim. */
#ifndef SIM_CONFIRM_SCRIPT_H
#define SIM_CONFIRM_SCRIPT_H

#include "sim/tape/tape.h"

/* Returns a scratch file, with an empty header. */
struct output write_script(const struct tape *tape, enum oracle oracle);

#endif
