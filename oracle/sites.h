/* Nothing reads a tape's ranked sites: sim/survey ranks them in a pass of its own. Delete this file
 * with the tape writer's call, and with it the writer's last needs, needs.* and teardowns.h. */
#ifndef ORACLE_SITES_H
#define ORACLE_SITES_H

#include "oracle/placements.h"
#include "support/json.h"

/* An empty list. */
json_t *rank_sites(const struct byte_clock *timeline, const struct placements *placements,
                   const uint32_t *last_needs, bool by_peak);

#endif
