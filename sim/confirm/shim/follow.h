/* Serves the program's calls as the script says, and ends the process if they depart from it. In
 * any other program of the command, calls go straight to the library. */
#ifndef SIM_CONFIRM_SHIM_FOLLOW_H
#define SIM_CONFIRM_SHIM_FOLLOW_H

#include "sim/confirm/shim/library.h"

void *follow_allocation(struct request request);
void follow_free(void *block);

/* The size that was asked for, as under the recorder. */
size_t follow_usable_size(void *block);

#endif
