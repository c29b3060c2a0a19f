/* The calls that a replay makes of a real library. */
#ifndef ALLOCATORS_REAL_SCRIPT_H
#define ALLOCATORS_REAL_SCRIPT_H

#include "sim/replay/replay.h"

/* Sends them all, unless the other end of the socket closes first. */
void send_script(const struct tape *tape, const struct run_options *run, int socket);

#endif
