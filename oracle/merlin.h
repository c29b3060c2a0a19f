#ifndef ORACLE_MERLIN_H
#define ORACLE_MERLIN_H

#include "oracle/history.h"

/* Sets every record's `reach` from the stamps and the final pointers. */
void find_reach_times(struct history *history);

#endif
