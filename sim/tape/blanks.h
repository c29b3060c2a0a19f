/* Which windows of the large live objects are blank: never written, or discarded since. A load from
 * one must not make a page resident. To call a written window blank is harmless, but slower, since
 * its loads then go on the tape as steps. */
#ifndef SIM_TAPE_BLANKS_H
#define SIM_TAPE_BLANKS_H

#include "sim/interface/windows.h"

/* A smaller object shares its pages with neighbours, or with its manager's tags. */
enum { SMALLEST_BLANK_OBJECT = 4096 };

struct blank_map {
    uint64_t *written; /* a bit a window */
    uint64_t blank_windows;
};

/* By an object's slot. Starts as all zeroes, which says that nothing is blank. */
struct blanks {
    ARRAY(struct blank_map) maps;
};

/* Makes every window that overlaps a range blank. Neither here nor below is `bytes` 0. */
void blanks_add(struct blanks *blanks, uint32_t slot, uint64_t object_bytes, uint64_t offset,
                uint64_t bytes);

/* Notes a store to an object that has blank windows. Returns whether it still has. */
bool blanks_write(struct blanks *blanks, uint32_t slot, uint64_t offset, uint64_t bytes);

/* Notes that a new, blank object starts with a copy of `bytes` of another. Returns the same. */
bool blanks_inherit(struct blanks *blanks, uint32_t slot, uint32_t old_slot, uint64_t bytes);

/* The same for an object that is resized, and hands its map over. It takes time only for the
 * change of size. */
bool blanks_hand_over(struct blanks *blanks, uint32_t slot, uint64_t bytes, uint32_t old_slot,
                      uint64_t old_bytes);

/* Whether a range overlaps a blank window, in an object that has some. */
bool blanks_overlap(const struct blanks *blanks, uint32_t slot, uint64_t offset, uint64_t bytes);

/* Forgets an object. */
void blanks_remove(struct blanks *blanks, uint32_t slot);
void blanks_free(struct blanks *blanks);

#endif
