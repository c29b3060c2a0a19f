/* The calls that a replay makes of a real library. */
#ifndef ALLOCATORS_REAL_SCRIPT_H
#define ALLOCATORS_REAL_SCRIPT_H

#include "sim/replay/replay.h"

/* Sends them all, unless the other end of the socket closes first. */
void send_script(const struct tape *tape, const struct run_options *run, int socket);

/* The instructions a nanosecond by which a library's clock runs: the machine's, were there no
 * misses. Only libgc runs without a machine, and it decides nothing by time. */
static inline double program_speed(const struct run_options *run)
{
    return run->machine ? run->machine->clock_ghz / run->machine->cpi : 1;
}

#endif
