/* How far the peak would fall if some objects were freed when last needed.
 *
 * That an object was idle is known only when it dies. So a pass logs the bytes held and the deaths,
 * on disk, and the log is then read backwards: an object is met at its death, and need be
 * remembered only back to its last need. Objects that would be mended together share a *track*. */
#ifndef SIM_SURVEY_SAVINGS_H
#define SIM_SURVEY_SAVINGS_H

#include "support/frames.h"

struct idle_entry {
    uint64_t bytes;
    uint32_t clock;         /* of an object's last need; or that at which the bytes are held */
    uint32_t track : 31;    /* from 1; 0 if the entry is of all bytes held */
    uint32_t lasts_out : 1; /* the object is held to the end, wherever its entry stands */
};

/* Starts as all zeroes. */
struct idle_log {
    ARRAY(struct idle_entry) recent; /* these may still be changed */
    struct output file;
    struct frame_writer frames;
    ARRAY(uint64_t) positions;
    uint64_t peak;
};

/* For each moment at which the bytes held could be the peak. */
void log_held(struct idle_log *log, uint32_t clock, uint64_t bytes);

/* Moves the recent entries to the disk, if there are many. */
void spill_idle_log(struct idle_log *log);

struct saving {
    uint32_t track;
    uint64_t lasting_bytes; /* the sum of its entries that last out */
    uint64_t bytes;
};

/* Fills in each one's `bytes`. Tracks are below `track_count`. It uses the log up. */
void find_savings(struct idle_log *log, struct saving *savings, size_t count, size_t track_count);

#endif
