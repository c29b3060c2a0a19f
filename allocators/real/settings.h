/* A real library's settings. Its options, like the variables that the user names, reach it through
 * its environment. */
#ifndef ALLOCATORS_REAL_SETTINGS_H
#define ALLOCATORS_REAL_SETTINGS_H

#include "sim/interface/manager.h"

#define TUNABLES_VARIABLE "GLIBC_TUNABLES"

extern const struct manager_option glibc_options[], jemalloc_options[], mimalloc_options[],
    tcmalloc_options[];

/* Capitals, digits and underscores, which tells it from a mistyped option. */
bool is_variable_name(const char *key);

/* Returns the settings as NAME=VALUE, each name once, for the caller to free. All of glibc's are in
 * TUNABLES_VARIABLE. It refuses, as bad usage, those that it knows would be ignored. */
char **library_settings(const struct manager_type *type);

/* Only refuses. Whether a library reads a variable at all shows later, when it runs. */
void require_sound_settings(const struct manager_type *type);

#endif
