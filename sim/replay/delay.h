/* Frees that wait for a volume of allocation. */
#ifndef SIM_REPLAY_DELAY_H
#define SIM_REPLAY_DELAY_H

#include "sim/interface/arena.h"

#include <string.h>

struct delayed_free {
    address object;
    uint64_t bytes;
    uint64_t due; /* as a total of bytes allocated */
};

/* Starts as all zeroes. */
struct delay_queue {
    ARRAY(struct delayed_free) frees;
    size_t first;
};

static inline void delay_free(struct delay_queue *queue, struct delayed_free delayed)
{
    if (queue->first > queue->frees.count / 2) {
        queue->frees.count -= queue->first;
        memcpy(queue->frees.items, queue->frees.items + queue->first, array_bytes(queue->frees));
        queue->first = 0;
    }
    array_push(queue->frees, delayed);
}

/* The oldest free, if it is due; else null. It lasts until the next call of either function. */
static inline const struct delayed_free *next_due_free(struct delay_queue *queue,
                                                       uint64_t allocated)
{
    if (queue->first == queue->frees.count || queue->frees.items[queue->first].due > allocated)
        return NULL;
    return &queue->frees.items[queue->first++];
}

#endif
