/* The one tracer: depth first, from a stack in the heap. */
#ifndef COLLECTORS_TRACER_H
#define COLLECTORS_TRACER_H

#include "collectors/collector.h"

/* Says what the next trace does with the objects of a region. The rest it ignores. */
void treat(struct collector *collector, const struct region *region, enum treatment treatment);

/* Traces from the program's roots and the remembered fields, and forgets the treatments. */
void trace(struct collector *collector);

#endif
