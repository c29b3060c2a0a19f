/* The generational barriers. One remembers each field outside the nursery that is made to point
 * into it. The other logs each old object once, as it is first written to after a collection. */
#ifndef COLLECTORS_BARRIERS_REMEMBERED_H
#define COLLECTORS_BARRIERS_REMEMBERED_H

#include "collectors/collector.h"

void remembered_start(struct collector *collector);
void remembered_clear(struct collector *collector);
void log_object(struct manager *manager, address object, address field, address target);

#endif
