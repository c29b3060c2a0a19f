/* A manager's options. A variant is a manager with each of them set. */
#ifndef SIM_RUNS_VARIANTS_H
#define SIM_RUNS_VARIANTS_H

#include "sim/interface/manager.h"

#include <glib.h>

/* The options that every manager of the kind takes. They end with a null key. */
const struct manager_option *common_options(enum manager_kind kind);

/* Returns a value as the user would write it, for the caller to free. */
char *spell_choice(const struct manager_option *option, uint64_t chosen);

/* Adds a variant for every combination of the settings, which are KEY=A/B/C, unless `types` has it.
 * The same variant is always the same object. `library` is null, or a path that lasts. */
void add_variants(GPtrArray *types, const struct manager_class *class, const char *library,
                  char **settings);

#endif
