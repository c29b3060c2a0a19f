/* The object barrier. Between collections each old object is either WATCHED or in the log: the
 * first write to it clears the flag and logs it, and the next collection scans it and sets the flag
 * again. */
#ifndef COLLECTORS_BARRIERS_OBJECTS_H
#define COLLECTORS_BARRIERS_OBJECTS_H

#include "collectors/tracer.h"

struct object_log {
    struct bump_range objects;
};

static inline void object_log_start(struct collector *collector, void *state)
{
    bump_start(&((struct object_log *)state)->objects, &collector->pool, REGION_BUFFER, 1);
}

static inline void object_log_clear(void *state)
{
    bump_clear(&((struct object_log *)state)->objects);
}

INLINE void read_header(struct tracer tracer, void *state, struct write write)
{
    (void)state;
    count_one(tracer.arena, HEADER_BARRIER);
    touch(tracer.arena, write.object);
}

INLINE bool is_watched(struct tracer tracer, void *state, struct write write)
{
    (void)state;
    return peek64(tracer.arena, write.object) & WATCHED;
}

INLINE void log_object(struct tracer tracer, void *state, struct write write)
{
    address object = write.object;
    invariant(peek64(tracer.arena, object) & WATCHED);
    count_one(tracer.arena, LOG);
    store64(tracer.arena, object, load64(tracer.arena, object) - WATCHED);
    push(tracer.arena, &((struct object_log *)state)->objects, object);
}

INLINE void watch(struct arena *arena, address object)
{
    store64(arena, object, load64(arena, object) | WATCHED);
}

INLINE bool take_logged_object(struct tracer tracer, void *state, address *field)
{
    (void)field;
    struct object_log *log = state;
    if (is_empty(&log->objects))
        return false;
    address object = pop(tracer.arena, &log->objects);
    count_one(tracer.arena, WATCH);
    watch(tracer.arena, object);
    push(tracer.arena, &tracer.collector->gray, object);
    return true;
}

INLINE void watch_survivor(struct tracer tracer, address object)
{
    count_one(tracer.arena, WATCH_SURVIVOR);
    watch(tracer.arena, object);
}

static const struct barrier_kind logging_barrier = {.start = object_log_start,
                                                    .fast_path = read_header,
                                                    .applies = is_watched,
                                                    .slow_path = log_object,
                                                    .take_next = take_logged_object,
                                                    .see_survivor = watch_survivor,
                                                    .clear = object_log_clear};

#endif
