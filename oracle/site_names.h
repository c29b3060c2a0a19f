/* Merges a trace's sites into those that a programmer thinks of. */
#ifndef ORACLE_SITE_NAMES_H
#define ORACLE_SITE_NAMES_H

#include <glib.h>
#include <stdint.h>

#define FRAME_SEPARATOR " < "

/* `sites` ends with null, and `first_bytes` has the size of each one's first object. Returns the
 * merged names, and fills `merged`, by site, with indexes of them. */
GPtrArray *merge_sites(char **sites, const uint64_t *first_bytes, uint32_t *merged);

/* Whether a frame, or the last of several, is "FUNCTION (FILE:LINE)". */
bool has_own_line(const char *frame);

#endif
