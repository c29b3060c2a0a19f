/* The shapes of caches and TLBs, as text and as JSON. */
#ifndef SIM_MACHINE_GEOMETRY_H
#define SIM_MACHINE_GEOMETRY_H

#include "sim/machine/spec.h"
#include "support/json.h"

/* These read SIZE,WAYS,LINE and ENTRIES,WAYS. They return null, or what is wrong. */
char *parse_cache_geometry(const char *text, struct geometry *geometry);
char *parse_tlb_geometry(const char *text, struct geometry *geometry);

/* Returns null, or why these levels do not make a hierarchy. */
char *check_hierarchy(const struct geometry caches[CACHE_LEVELS]);

json_t *describe_geometry(struct geometry geometry, bool is_tlb);

#endif
