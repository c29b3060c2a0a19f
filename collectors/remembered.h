/* The generational barrier: it remembers each field outside the nursery that is made to point into
 * it, in a sequential store buffer. */
#ifndef COLLECTORS_REMEMBERED_H
#define COLLECTORS_REMEMBERED_H

#include "collectors/collector.h"

void remembered_start(struct collector *collector);
void remembered_clear(struct collector *collector);

#endif
