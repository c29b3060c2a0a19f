/* Which allocation sites hold memory that the program no longer needs. docs/oracles.md defines the
 * figures. */
#ifndef ORACLE_SITES_H
#define ORACLE_SITES_H

#include "oracle/placements.h"
#include "support/json.h"

/* A list of the first few, by drag; or if `by_peak`, by their bytes at the peak. `last_needs` has,
 * by object, the clock of its last use outside a teardown. */
json_t *rank_sites(const struct byte_clock *timeline, const struct placements *placements,
                   const uint32_t *last_needs, bool by_peak);

#endif
