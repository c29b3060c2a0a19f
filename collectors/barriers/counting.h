/* The barriers of reference counting. Their state is the plan's `struct counter`. */
#ifndef COLLECTORS_BARRIERS_COUNTING_H
#define COLLECTORS_BARRIERS_COUNTING_H

#include "collectors/counts.h"

static inline void start_counting_writes(struct collector *collector, void *state)
{
    (void)collector;
    counter_start_buffers(state);
}

/* The increment comes first, so that writing a field's own value to it dooms nothing. */
INLINE void count_write(struct tracer tracer, void *state, struct write write)
{
    (void)state;
    count_one(tracer.arena, COUNT_BARRIER);
    increment(tracer, write.target);
    decrement(tracer, load_reference(tracer.arena, write.field));
}

/* Counts every pointer write as it happens. */
static const struct barrier_kind counting_barrier = {
    .start = start_counting_writes, .fast_path = count_barrier_test, .slow_path = count_write};

static inline void start_coalescing(struct collector *collector, void *state)
{
    object_log_start(collector, &((struct counter *)state)->log);
    counter_start_buffers(state);
}

INLINE address enqueue_overwritten(struct tracer tracer, address object)
{
    return object ? enqueue(tracer, &counter_of(tracer)->overwritten, object) : object;
}

INLINE void log_with_old_targets(struct tracer tracer, void *state, struct write write)
{
    log_object(tracer, &((struct counter *)state)->log, write);
    scan(tracer, write.object, load64(tracer.arena, write.object), enqueue_overwritten);
}

INLINE bool take_coalesced_object(struct tracer tracer, void *state, address *field)
{
    return take_logged_object(tracer, &((struct counter *)state)->log, field);
}

static inline void clear_coalesced_objects(void *state)
{
    object_log_clear(&((struct counter *)state)->log);
}

/* Logs an object at its first write after a collection, with a decrement for each pointer that it
 * holds. The next collection increments what it holds then (Levanoni and Petrank, 2001). */
static const struct barrier_kind coalescing_barrier = {.start = start_coalescing,
                                                       .fast_path = read_header,
                                                       .applies = is_watched,
                                                       .slow_path = log_with_old_targets,
                                                       .take_next = take_coalesced_object,
                                                       .clear = clear_coalesced_objects};

#endif
