/* A manager's options. A variant is a manager with each of them set. */
#ifndef SIM_RUNS_VARIANTS_H
#define SIM_RUNS_VARIANTS_H

#include "sim/interface/manager.h"

#include <glib.h>

/* Null if there is none with that index. */
const struct manager_option *option_of(const struct manager_type *type, int index);

/* The caller frees it. */
char *spell_choice(const struct manager_option *option, uint64_t chosen);

/* Adds a variant for every combination of the settings, which are KEY=A/B/C, unless `types` has it.
 * The same variant is always the same object. */
void add_variants(GPtrArray *types, const struct manager_type *plain, char **settings);

#endif
