/* What the footprint is made of.
 *
 * A census is taken each time the footprint has grown by a hundredth, and before collections. Of
 * those within two hundredths of the peak, it keeps the nearest on each side of the trace's peak of
 * reachable bytes, and uses the one with more of them. What the peak has more than that moment,
 * such as the space that a collection copies into, counts as reserve. */
#ifndef SIM_REPLAY_FOOTPRINT_H
#define SIM_REPLAY_FOOTPRINT_H

#include "sim/interface/manager.h"
#include "sim/tape/tape.h"

enum footprint_part {
    PART_LIVE,
    PART_FLOATING,
    PART_METADATA,
    PART_RESERVE,
    PART_INTERNAL,
    PART_BLOCK_INTERNAL,
    PART_EXTERNAL,
    FOOTPRINT_PARTS
};

extern const char *const part_names[FOOTPRINT_PARTS];

struct moment {
    struct census census;
    struct amount held;
    uint64_t born_bytes;
    uint64_t pages; /* in the footprint */
    uint64_t reach; /* the pages that it came to then, or in the pause that followed */
    uint32_t clock;
    bool is_taken;
};

struct footprint_watch {
    const struct manager *manager;
    uint32_t peak_clock;
    uint64_t next_pages;   /* a peak this high calls for a census */
    struct moment kept[2]; /* up to that clock, and after it */
    struct moment before_pause;
    uint64_t peak_at_pause;
};

/* Forgets all earlier moments. */
struct footprint_watch watch_footprint(const struct manager *manager, const struct tape *tape);

/* Between allocations, once the peak has reached `next_pages`. */
void footprint_grew(struct footprint_watch *watch);

void footprint_before_pause(struct footprint_watch *watch);
void footprint_after_pause(struct footprint_watch *watch);

/* At the end of the run. The parts, in bytes, sum to the peak. */
void divide_footprint(struct footprint_watch *watch, const struct tape *tape,
                      uint64_t parts[FOOTPRINT_PARTS]);

#endif
