/* What `oracle --csv` prints: a row for each object. */
#ifndef SIM_COMMANDS_DEATH_TABLE_H
#define SIM_COMMANDS_DEATH_TABLE_H

#include "sim/tape/tape.h"

/* Returns a bit for each further column that the list names. */
unsigned parse_columns(const char *text);

/* The deaths of `void_oracles`, which has a bit for each, are left empty. */
void print_death_times(const struct tape *tape, unsigned void_oracles, unsigned columns);

#endif
