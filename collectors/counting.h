#ifndef COLLECTORS_COUNTING_H
#define COLLECTORS_COUNTING_H

#include "collectors/counter.h"

/* Fills in the plan and the barrier of a counter whose choices are made, and opens it. The plan's
 * parts name its spaces. */
struct manager *counter_open(struct counter *counter, const struct manager_setup *setup);

#endif
