/* The one interface of write barriers. A barrier is a struct of its own, which the functions get as
 * `state`, and a `static const struct barrier_kind`. As for spaces, the functions marked "inline"
 * are compiled into each plan, and any may be null. */
#ifndef COLLECTORS_BARRIERS_BARRIER_H
#define COLLECTORS_BARRIERS_BARRIER_H

#include "collectors/spaces/space.h"
#include "sim/interface/accesses.h"

struct barrier_kind {
    /* Starts its buffers or tables. The spaces have started, and the arena is not open yet. */
    void (*start)(struct collector *collector, void *state);

    /* Inline: the fast path, just before every write. It counts an operation, and makes or charges
     * whatever accesses it and `applies` need. A trace's `forget` is free, and skips it. */
    void (*fast_path)(struct tracer tracer, void *state, struct write write);

    /* Inline: whether the write takes the slow path. It charges nothing. If null, all do. */
    bool (*applies)(struct tracer tracer, void *state, struct write write);

    /* Inline: the slow path, which also comes before the write. */
    void (*slow_path)(struct tracer tracer, void *state, struct write write);

    /* The fast path touches no memory, so a replay saves time by letting the program's accesses lag
     * until the slow path runs. */
    bool stays_in_registers;

    /* Inline: hands the trace one thing that it recorded, or returns false if none is left. It
     * either sets `field`, or pushes an object on the gray stack. */
    bool (*take_next)(struct tracer tracer, void *state, address *field);

    /* Inline: sees each object once as a plain trace keeps it. */
    void (*see_survivor)(struct tracer tracer, address object);

    /* Forgets all that it recorded: before a full collection, and after every collection. */
    void (*clear)(void *state);
};

/* The `fast_path` of a barrier whose test reads no memory. */
INLINE void count_barrier_test(struct tracer tracer, void *state, struct write write)
{
    (void)state, (void)write;
    count_one(tracer.arena, BARRIER);
}

#endif
