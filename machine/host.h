/* This computer's data caches, as Linux describes them. */
#ifndef MACHINE_HOST_H
#define MACHINE_HOST_H

#include "machine/spec.h"

/* Ends the program if they are not described. */
void read_host_caches(struct geometry caches[CACHE_LEVELS]);

#endif
