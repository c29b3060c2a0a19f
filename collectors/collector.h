/* What every collector is made of. A plan picks its spaces, says where new objects and survivors
 * go, and names its barrier; the tracer, the trigger and the accounts are shared.
 *
 * The heap's size is a budget of pages for all spaces, their metadata, and a reserve as large as
 * the spaces that a collection copies. A collection starts when an allocation would overdraw it. */
#ifndef COLLECTORS_COLLECTOR_H
#define COLLECTORS_COLLECTOR_H

#include "allocators/bump.h"
#include "allocators/cells.h"
#include "allocators/manager.h"

/* The large-object space is always there. */
enum space { SEMISPACES = 1, CELLS = 2, NURSERY = 4 };

/* What the tracer does with an object, by the space that it is in. */
enum treatment { IGNORE, COPY, COPY_TO_CELL, COPY_TO_MARKED_CELL, MARK_CELL, MARK_LARGE };

struct collector;

struct plan {
    unsigned spaces;
    address (*allocate)(struct manager *manager, const struct shape *shape, uint64_t identity);
    void (*collect_all)(struct collector *collector);

    /* Null unless it is generational, in which case the barrier remembers fields for it. */
    void (*collect_young)(struct collector *collector);
};

struct collector {
    struct manager manager;
    const struct plan *plan;
    struct bump_space *eden;        /* where bump allocation goes */
    struct bump_space *destination; /* of the treatment COPY: the semispace in use */
    uint64_t survivors;             /* objects that this collection has marked or copied */
    uint64_t old_objects;           /* outside the nursery, dead or alive */
    struct bump_space gray;         /* objects whose fields are yet to be traced */
    uint8_t treatments[MAX_GRANULES];

    struct bump_space nursery, semispaces[2];
    struct cell_space cells;
    struct large_space large;
    struct bump_space remembered;
    uint64_t remembered_limit; /* in bytes; past it, repeats are removed */

    struct page_pool pool;
    uint64_t heap_pages;
    bool warming_up;
    bool next_is_full;
};

enum { FORWARDED = 1 }; /* a header with this flag is the address of the object's copy */

struct manager *collector_create(const struct manager_setup *setup, const struct plan *plan);

/* Defines NAME_type. The arguments after the summary are its struct plan. */
#define DEFINE_COLLECTOR(name, summary, ...)                                                       \
    static struct manager *create_##name(const struct manager_setup *setup)                        \
    {                                                                                              \
        static const struct plan plan = {__VA_ARGS__};                                             \
        return collector_create(setup, &plan);                                                     \
    }                                                                                              \
    const struct manager_type name##_type = {#name, COLLECTOR, summary, create_##name};

/* Makes room for a request that has failed `failures` times, from 0, or ends the run. Returns the
 * count for next time. */
unsigned collect_for_request(struct collector *collector, unsigned failures);

/* For a plan's `allocate`. */
address allocate_by_bumping(struct manager *manager, const struct shape *shape, uint64_t identity);
address allocate_in_cells(struct manager *manager, const struct shape *shape, uint64_t identity);

INLINE uint64_t object_bytes(const struct collector *collector, const struct shape *shape)
{
    return collector->manager.payload_offset + shape->padded_bytes;
}

INLINE const struct shape *shape_in(const struct collector *collector, uint64_t header)
{
    return &collector->manager.mutator->shapes[header_shape(header)];
}

#endif
