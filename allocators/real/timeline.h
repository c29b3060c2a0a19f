/* When each call of an allocator is made, and by which thread. It reads the tape in step with a
 * replay, which tells a manager neither. */
#ifndef ALLOCATORS_REAL_TIMELINE_H
#define ALLOCATORS_REAL_TIMELINE_H

#include "sim/tape/reader.h"

struct timeline {
    uint64_t instructions; /* the program's, up to the next allocation */
    uint32_t thread;       /* of the present call. They count up from 0, the main one. */

    struct tape_reader reader;
    const union step *step; /* the next allocation, or the tape's last step */
    enum oracle oracle;
    bool follows_frees;   /* they are the program's own, and so have threads of their own */
    bool owes_old_object; /* the next free ends a realloc */
    uint32_t clock, frees;
    ARRAY(struct thread_switch) switches; /* with the threads renumbered */
    size_t next_switch;
    ARRAY(size_t) last_switches; /* by thread */
};

struct timeline timeline_open(const struct tape *tape, enum oracle oracle, bool delays);
void timeline_close(struct timeline *timeline);

/* Each sets `thread` for one more call. */
void timeline_allocation(struct timeline *timeline, bool resizes);
void timeline_free(struct timeline *timeline);

/* Whether a thread has made its last call. The main one lasts. */
bool has_ended(const struct timeline *timeline, uint32_t thread);

#endif
