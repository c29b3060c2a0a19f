/* Merges a trace's sites into those that a programmer thinks of. */
#ifndef ORACLE_SITE_NAMES_H
#define ORACLE_SITE_NAMES_H

#include "oracle/history.h"

/* Returns the merged names, and fills `merged`, by site, with indexes of them. Site 0 is unknown.
 */
GPtrArray *merge_sites(const struct history *history, uint32_t *merged);

#endif
