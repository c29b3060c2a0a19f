/* What each allocation site holds, and for how long the program no longer needs it. docs/oracles.md
 * defines the figures. */
#ifndef SIM_SURVEY_IDLENESS_H
#define SIM_SURVEY_IDLENESS_H

#include "sim/survey/savings.h"
#include "sim/survey/site_table.h"

/* What becomes of an object in the program as it is. */
enum fate { LATE, LEAKED, UNUSED, FATES };

struct site {
    uint32_t index; /* in the site table */
    uint64_t objects, allocated_bytes;
    uint64_t held_bytes[ORACLE_COUNT], peak_bytes[ORACLE_COUNT];

    /* The rest count only memory that was touched. */
    uint64_t touched_bytes, unread_bytes;
    uint64_t resident_bytes, most_bytes; /* now, and ever at once */
    double drag[FATES], teardown_drag;
    uint64_t lasting_bytes[FATES]; /* idle, and held to the end */
};

static inline uint32_t track_of(uint32_t site, enum fate fate)
{
    return site * FATES + fate + 1;
}

/* Returns the table's sites, for the caller to free, and fills the log. */
struct site *survey_sites(const struct tape *tape, const struct site_table *table,
                          struct idle_log *log);

#endif
