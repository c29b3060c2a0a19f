/* The one interface of write barriers. A barrier is a struct of its own, which the functions get as
 * `state`, and a `static const struct barrier_kind`. As for spaces, the functions marked "inline"
 * are compiled into each plan, and any may be null. */
#ifndef COLLECTORS_BARRIERS_BARRIER_H
#define COLLECTORS_BARRIERS_BARRIER_H

#include "collectors/spaces/space.h"

struct barrier_kind {
    /* Starts its buffers, and sets the fields of the manager that say which writes it sees. */
    void (*start)(struct collector *collector, void *state);

    /* Inline: runs just before such a write puts `target` in a field of `object`. */
    void (*write)(struct tracer tracer, void *state, address object, address field, address target);

    /* Inline: hands the trace one thing that it recorded, or returns false if none is left. It
     * either sets `field`, or pushes an object on the gray stack. */
    bool (*take_next)(struct tracer tracer, void *state, address *field);

    /* Inline: sees each object once as a plain trace keeps it. */
    void (*see_survivor)(struct tracer tracer, address object);

    /* Forgets all that it recorded: before a full collection, and after every collection. */
    void (*clear)(void *state);
};

#endif
