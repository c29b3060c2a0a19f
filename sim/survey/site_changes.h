/* Pairs the sites of two builds of one program. An edit moves lines, so names alone would not. */
#ifndef SIM_SURVEY_SITE_CHANGES_H
#define SIM_SURVEY_SITE_CHANGES_H

#include "support/json.h"

/* Takes two lists from describe_sites. Returns {site, before, after} for each site whose figures
 * differ, the greatest change in bytes held or idle first. One side is null for a site that came or
 * went. */
json_t *describe_site_changes(const json_t *before, const json_t *after);

#endif
