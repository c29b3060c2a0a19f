/* One pass over a trace, with the deaths and the slots that its tape has worked out. A watcher
 * keeps its state by slot, so memory follows the live heap. */
#ifndef SIM_SURVEY_LIVES_H
#define SIM_SURVEY_LIVES_H

#include "sim/survey/births.h"
#include "traces/event.h"

/* Time, in both of its measures. */
struct instant {
    uint64_t allocated; /* bytes so far, the latest object's included */
    uint32_t clock;
};

/* The first member of whatever watches. */
struct life_watcher {
    struct instant now;
    bool has_begun; /* `begin` is past, or there is none */

    /* Comes after the deaths that precede an allocation, or the end, with `now` as it was. */
    void (*clock_ends)(struct life_watcher *watcher);

    /* The slot's last tenant is then unreachable, and freed if it ever will be. A realloc's old
     * object dies after this. */
    void (*born)(struct life_watcher *watcher, const struct birth *birth,
                 const struct event *event);
    void (*died)(struct life_watcher *watcher, uint32_t slot, enum oracle oracle);

    /* Any other event. A slot is 0 if the event names no such object, or one that is long gone. */
    void (*saw)(struct life_watcher *watcher, const struct event *event, uint32_t slot,
                uint32_t target_slot);
};

/* `clock_ends` and `saw` may be null. */
void follow_lives(const struct tape *tape, struct life_watcher *watcher);

/* How the program really frees. */
static inline enum oracle actual_oracle(const struct tape *tape)
{
    return tape_has_frees(tape) ? ORACLE_PROGRAM : ORACLE_REACH;
}

#endif
