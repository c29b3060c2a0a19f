/* The holds of a tape as they start and end, for a manager that counts its roots. */
#ifndef SIM_TAPE_HOLD_FOLLOWER_H
#define SIM_TAPE_HOLD_FOLLOWER_H

#include "sim/tape/reader.h"

/* Starts as all zeroes. */
struct hold_follower {
    uint64_t block;       /* that `next` counts in */
    size_t next;          /* the first hold that has not started */
    ARRAY(uint64_t) open; /* a binary heap of each hold's end above its slot, the soonest on top */
};

/* Each returns the slot of one more such hold, or 0. Both must be run dry at every allocation. */
uint32_t next_hold_started(struct hold_follower *follower, const struct tape_reader *reader,
                           uint32_t clock);
uint32_t next_hold_ended(struct hold_follower *follower, uint32_t clock);

#endif
