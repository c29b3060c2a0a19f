/* Which allocation sites hold memory that the program no longer needs. docs/oracles.md defines the
 * figures. */
#ifndef ORACLE_SITES_H
#define ORACLE_SITES_H

#include "oracle/placements.h"
#include "support/json.h"

/* A list of the first few, by drag; or if `by_peak`, by their bytes at the peak. Each object's
 * `last_need` has been set. */
json_t *rank_sites(const struct byte_clock *timeline, const struct placements *placements,
                   bool by_peak);

#endif
