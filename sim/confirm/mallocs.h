/* Gives a native program a real malloc. */
#ifndef SIM_CONFIRM_MALLOCS_H
#define SIM_CONFIRM_MALLOCS_H

#include "sim/confirm/trial.h"

/* Preloads the library with the settings that a replay gives it, and none of the shell's. glibc is
 * preloaded too, so that it wins over a malloc that the program is linked with. */
void set_up_malloc(struct trial *trial, const struct contender *contender);

#endif
