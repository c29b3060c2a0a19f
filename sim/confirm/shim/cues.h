/* Reads the script, keeping only a little of it resident. */
#ifndef SIM_CONFIRM_SHIM_CUES_H
#define SIM_CONFIRM_SHIM_CUES_H

#include "sim/confirm/protocol.h"

/* Null unless there is a script, and it is for this program. */
struct script_header *cues_open(void);

const struct cue *next_cue(void);
void pass_cue(void);

#endif
