/* Lays a confirmation out for people. */
#ifndef SIM_CONFIRM_TABLE_H
#define SIM_CONFIRM_TABLE_H

#include "support/json.h"

/* Takes what describe_confirmation gives, and prints a table for each figure. */
void print_confirmation(const json_t *described);

#endif
