/* The one interface of spaces. A space is a struct of its own that starts with `struct space`, and
 * a `static const struct space_kind` that says how it allocates and is collected.
 *
 * The functions marked "inline" run for each object. They are INLINE, beside the kind, and the
 * compiler puts them into the loops of each plan that lists it; see collectors/plan.h. */
#ifndef COLLECTORS_SPACES_SPACE_H
#define COLLECTORS_SPACES_SPACE_H

#include "sim/interface/manager.h"

struct collector;

/* What a trace reads for every field, kept apart so that it can stay in registers. */
struct tracer {
    struct collector *collector;
    struct arena *arena;
    unsigned granule_shift;
    const void *context; /* for a visitor that needs more than the collector */
};

/* What became of an object that a trace reached. */
struct kept {
    address object; /* where it is now */
    bool is_first;  /* this trace had not reached it before */
};

struct space {
    const struct space_kind *kind;
    struct collector *collector;
    address base;            /* the spaces lie in the order in which the plan lists them */
    unsigned index;          /* in that list */
    bool is_sticky;          /* its marks outlast a collection, and tell the old from the young */
    bool is_traced;          /* the collection under way decides which of its objects live */
    uint64_t reusable_bytes; /* free inside its blocks, as of the last collection */
};

/* A function may be null if the space has nothing to do there, or no plan asks it to. */
struct space_kind {
    bool is_young;     /* every collection empties it */
    bool is_evacuated; /* a trace copies all its survivors, so each of its pages reserves another */

    /* Not 0 if it frees more when the collector `is_cramped`: so many such collections in a row
     * must free no page before the heap counts as too small. */
    unsigned defragmenting_tries;

    /* Returns null, or why the options cannot work for this space. */
    const char *(*conflict)(struct choices choices);

    /* Starts the space's regions. The arena is not open yet. */
    void (*start)(struct space *space, struct choices choices);

    /* Inline: takes `bytes` from what the space has at hand, or returns false. */
    bool (*allocate)(struct arena *arena, struct space *space, uint64_t bytes, address *object);

    /* Then: draws on the budget and returns an initialised object, or 0 if there is no room. */
    address (*allocate_slowly)(struct space *space, const struct shape *shape, uint64_t identity);

    /* For a plan's `large` space: as the manager's `reshape`. */
    bool (*reshape)(struct space *space, address object, const struct shape *old,
                    const struct shape *shape, uint64_t identity);

    /* Before every collection. If the space `is_traced`, it condemns its regions here. */
    void (*prepare)(struct space *space, bool is_full);

    /* Inline: marks or moves one of its condemned objects, and calls `survive` the first time. If
     * this is null, the space that the plan names in `survivors_to` admits the object. */
    struct kept (*trace)(struct tracer tracer, struct space *space, address object);

    /* Inline: as `trace`, for an object of another space, which it copies into this one. */
    struct kept (*admit)(struct tracer tracer, struct space *space, address object);

    /* After every collection. If the space `is_traced`, it frees what the trace did not keep. */
    void (*release)(struct space *space);

    /* Inline, for reference counting: the first makes a new object outlast `release`, and the
     * second undoes that or a trace's mark. With `at_once` the room is free before `release`. */
    void (*retain)(struct arena *arena, struct space *space, address object);
    void (*discard)(struct arena *arena, struct space *space, address object, uint64_t bytes,
                    bool at_once);

    /* The least share of the heap that an object of so many bytes takes while it lives here. */
    uint64_t (*least_room)(struct space *space, uint64_t bytes);

    /* Adds what the space holds to the census, at no charge. */
    void (*take_census)(const struct space *space, struct census *census);
};

#endif
