/* This computer's data caches, as Linux describes them. */
#ifndef SIM_MACHINE_HOST_H
#define SIM_MACHINE_HOST_H

#include "sim/machine/spec.h"

/* Ends the program if they are not described. */
void read_host_caches(struct geometry caches[CACHE_LEVELS]);

#endif
