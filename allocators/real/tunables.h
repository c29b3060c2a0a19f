/* The settings of glibc's malloc. It drops a wrong name or value without a word, so each is checked
 * here. */
#ifndef ALLOCATORS_REAL_TUNABLES_H
#define ALLOCATORS_REAL_TUNABLES_H

#include "sim/interface/manager.h"

/* Adds one of glibc's variables to the tunables in an environment, and returns that as
 * g_environ_setenv does. What would have no effect is bad usage. */
char **add_tunables(char **settings, const struct manager_type *type, const char *name,
                    const char *value);

#endif
