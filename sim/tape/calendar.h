/* The objects that an oracle has yet to free, by the clock of their death. */
#ifndef SIM_TAPE_CALENDAR_H
#define SIM_TAPE_CALENDAR_H

#include "oracle/fates.h"

#include <glib.h>

struct appointment {
    uint32_t object;
    uint32_t next; /* the one at the same clock that was added after it, plus one */
};

/* Starts as all zeroes. */
struct calendar {
    ARRAY(struct appointment) appointments;           /* of this epoch */
    uint32_t first[EPOCH_CLOCKS], last[EPOCH_CLOCKS]; /* by clock: an index of those, plus one */
    uint32_t epoch;
    ARRAY(GArray *) later; /* by epoch: null, or struct keyed, of clocks and objects */
};

void calendar_add_for_later(struct calendar *calendar, uint32_t clock, uint32_t object);

static inline void calendar_add(struct calendar *calendar, uint32_t clock, uint32_t object)
{
    if (clock / EPOCH_CLOCKS != calendar->epoch) {
        calendar_add_for_later(calendar, clock, object);
        return;
    }
    array_push(calendar->appointments, (struct appointment){object});
    uint32_t *last = &calendar->last[clock % EPOCH_CLOCKS];
    uint32_t *link = *last ? &calendar->appointments.items[*last - 1].next
                           : &calendar->first[clock % EPOCH_CLOCKS];
    *link = *last = calendar->appointments.count;
}

/* Returns one more object that dies at this clock, in the order of their adding; then 0. */
static inline uint32_t calendar_take(struct calendar *calendar, uint32_t clock)
{
    uint32_t *first = &calendar->first[clock % EPOCH_CLOCKS];
    if (!*first)
        return calendar->last[clock % EPOCH_CLOCKS] = 0;
    struct appointment taken = calendar->appointments.items[*first - 1];
    *first = taken.next;
    return taken.object;
}

/* All of this epoch's have been taken. */
void calendar_next_epoch(struct calendar *calendar);
void calendar_free(struct calendar *calendar);

#endif
