/* Which words of an arena hold a live object. A whole page is one flag, so huge ones are cheap. */
#ifndef SIM_REPLAY_OCCUPANCY_H
#define SIM_REPLAY_OCCUPANCY_H

#include "sim/interface/arena.h"

struct occupancy {
    uint64_t *words; /* a bit each, in pages that are shared */
    uint16_t *pages; /* how many words are occupied; all, if one object covers it */
    uint64_t page_count;
};

struct occupancy occupancy_start(uint64_t bytes);
void occupancy_free(struct occupancy *occupancy);

/* Returns false if any of it was occupied, or it lies outside the arena. */
bool occupy(struct occupancy *occupancy, address start, uint64_t bytes);
void vacate(struct occupancy *occupancy, address start, uint64_t bytes);

#endif
