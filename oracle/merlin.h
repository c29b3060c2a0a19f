#ifndef ORACLE_MERLIN_H
#define ORACLE_MERLIN_H

#include "oracle/graph.h"

/* Sees an object as it leaves the graph. Its `reached` is its death under `reach`. */
typedef void obituary(void *context, uint32_t object, struct node *node);

/* Takes out of the graph all objects whose deaths are settled, in order of birth. */
void settle_deaths(struct graph *graph, obituary *tell, void *context);

#endif
