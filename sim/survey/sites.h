/* Ranks the allocation sites by the memory that they hold and the program no longer needs. */
#ifndef SIM_SURVEY_SITES_H
#define SIM_SURVEY_SITES_H

#include "sim/tape/tape.h"
#include "support/json.h"

enum { RANKED_SITES = 40 };

/* A list of up to `most` sites, by drag or else by their bytes at the peak. A figure that the trace
 * cannot give is null, and so are the savings past the first RANKED_SITES. It reads the whole
 * trace.
 */
json_t *describe_sites(const struct tape *tape, size_t most);

/* Null if some of those sites have a line of the user's, or the trace is of no native program. Else
 * sentences on how to get such lines. */
const char *how_to_name_sites(const struct tape *tape, const json_t *sites);

#endif
