/* The sizes and lifetimes of a trace's objects, and the ages at which pointers are written to them.
 * docs/statistics.md defines the figures. */
#ifndef SIM_SURVEY_DEMOGRAPHICS_H
#define SIM_SURVEY_DEMOGRAPHICS_H

#include "sim/tape/tape.h"
#include "support/json.h"

/* Has `all`, and the lists `sites` and `classes`, each by bytes allocated. Objects die as `oracle`
 * says. It reads the whole trace. */
json_t *describe_demographics(const struct tape *tape, enum oracle oracle);

#endif
