/* What every collector is made of. A plan picks its spaces and its barrier, and says how it
 * allocates and collects; the tracer, the trigger and the accounts are shared.
 *
 * The heap's size is a budget of pages for all spaces, their metadata, and a reserve as large as
 * the spaces that a collection copies. A collection starts when an allocation would overdraw it. */
#ifndef COLLECTORS_COLLECTOR_H
#define COLLECTORS_COLLECTOR_H

#include "collectors/header.h"
#include "collectors/sizing.h"
#include "collectors/spaces/bump.h"
#include "collectors/spaces/cells.h"
#include "collectors/spaces/lines.h"

/* A plan has one of the first four or spaces of its own, and the large-object space besides. */
enum part {
    SEMISPACES = 1,
    CELLS = 2,
    LINES = 4,
    ONE_RANGE = 8, /* bump allocation in a space that is not copied */
    NURSERY = 16,
    REMEMBERS_FIELDS = 32, /* a barrier for the fields that come to point into the nursery */
    STICKY_MARKS = 64,     /* marks outlast a collection, and tell the old from the young */
    LOGS_OBJECTS = 128,    /* a barrier for the old objects that are written to */
    GEOMETRIC = 256,       /* the cells are Metronome's */
    DEFRAGMENTS = 512      /* it does more when `is_cramped`, so is worth one more try */
};

/* What the tracer does with an object, by the space that it is in. */
enum treatment {
    IGNORE,
    COPY,
    COPY_TO_CELL,
    COPY_TO_MARKED_CELL,
    MARK_CELL,
    MARK_LARGE,
    COPY_TO_LINES,
    MARK_LINES,
    DEFRAGMENT_LINES, /* copy out of the chosen blocks, while there is room */
    COMPACT_LINES     /* copy whatever is unmarked, while there is room */
};

struct collector;

struct plan {
    unsigned parts;
    address (*allocate)(struct manager *manager, const struct shape *shape, uint64_t identity);
    void (*collect_all)(struct collector *collector);
    void (*collect_young)(struct collector *collector); /* null if every collection is full */
    uint64_t largest_nursery;                           /* in bytes; 0 for no bound */
    bool buffers_births; /* each new object takes an entry or two in its buffers */
};

struct collector {
    struct manager manager;
    const struct plan *plan;
    struct bump_range *eden;        /* where bump allocation goes */
    struct bump_range *destination; /* of the treatment COPY: the semispace in use */
    struct amount survivors;        /* old objects, dead or alive; a full trace counts them anew */
    uint64_t mark_colour;           /* of marked objects in lines */
    struct bump_range gray;         /* objects whose fields are yet to be traced */
    uint8_t treatments[MAX_GRANULES];

    struct bump_range nursery, semispaces[2], range;
    struct cell_heap cells;
    struct line_heap lines;
    struct large_heap large;
    struct bump_range remembered, logged;
    uint64_t remembered_limit; /* in bytes; past it, repeats are removed */

    struct page_pool pool;
    struct sizing sizing;
    uint64_t pages_left;     /* in use after the last collection */
    uint64_t reusable_bytes; /* free inside blocks, as of the last collection */
    uint64_t headroom;       /* pages of the reserve that are for copying within lines */
    uint64_t pages_before;   /* of lines, as a young collection starts; else UINT64_MAX */
    const char *kind;        /* of the collection under way, as its log will have it */
    bool next_is_full;
    bool is_cramped; /* the last collection left too little room, or none for the request */
};

/* For a collector that is the start of a larger struct. It opens no arena yet, so the caller may
 * add regions before collector_open. */
void collector_start(struct collector *collector, const struct manager_setup *setup,
                     const struct plan *plan);
struct manager *collector_open(struct collector *collector);
void collector_destroy(struct manager *manager);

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

/* The parts of that, for a plan with a trigger of its own. The second raises the heap's limit, or
 * ends the run. The third comes after a collection's work, and ends its pause. */
void collect(struct collector *collector, bool full);
void grow_or_give_up(struct collector *collector);
void end_collection(struct collector *collector, struct collection collection);

/* The default `begin`, and `take_census`, which knows the parts' spaces. */
void collector_begin(struct manager *manager);
bool collector_census(const struct manager *manager, struct census *census);

/* The share of the heap that so many bytes take in a cell, or as a large object. */
uint64_t room_in_cells(struct collector *collector, uint64_t bytes);

/* For a plan's `allocate`. */
address allocate_by_bumping(struct manager *manager, const struct shape *shape, uint64_t identity);
address allocate_in_cells(struct manager *manager, const struct shape *shape, uint64_t identity);
address allocate_in_lines(struct manager *manager, const struct shape *shape, uint64_t identity);

/* A collection is one of these, then a trace, then finish_collection. The first has the trace keep
 * all that it reaches. The second has it keep the young, and take the old to be alive. */
void prepare_all(struct collector *collector);
void prepare_young(struct collector *collector);
void trace(struct collector *collector);
void finish_collection(struct collector *collector);

/* For a plan's `collect_all` and `collect_young`: just those three steps. */
void trace_all(struct collector *collector);
void trace_young(struct collector *collector);

/* Between preparing and tracing, overrides what the trace does with the objects of a region. */
void treat(struct collector *collector, const struct region *region, enum treatment treatment);

INLINE bool is_warming_up(const struct collector *collector)
{
    return collector->manager.mutator->phase == WARMING_UP;
}

INLINE bool has_begun(const struct collector *collector)
{
    return collector->manager.mutator->phase == MEASURING;
}

INLINE uint64_t object_bytes(const struct collector *collector, const struct shape *shape)
{
    return collector->manager.payload_offset + shape->padded_bytes;
}

INLINE const struct shape *shape_in(const struct collector *collector, uint64_t header)
{
    return &collector->manager.mutator->shapes[header_shape(header)];
}

/* Only the simulator follows the bytes, for its accounts. */
INLINE void add_survivor(struct collector *collector, const struct shape *shape, int change)
{
    collector->survivors.objects += change;
    if (SIMULATED)
        collector->survivors.bytes += change * shape->bytes;
}

/* Of an object that a trace has found. */
INLINE void add_traced(struct collector *collector, address object)
{
    const struct shape *shape =
        shape_in(collector, *(raw64 *)(collector->manager.arena->memory + object));
    add_survivor(collector, shape, 1);
    if (SIMULATED)
        collector->manager.mutator->traced_bytes += shape->bytes;
}

/* An object is zeroed if the program asks for that or if it has pointer fields, which a collection
 * must be able to read. */
INLINE bool needs_zeroing(const struct shape *shape)
{
    return shape->zeroed | shape->run_count;
}

INLINE address initialise(struct arena *arena, address object, uint64_t bytes,
                          const struct shape *shape, uint64_t identity)
{
    store64(arena, object, identity);
    if (needs_zeroing(shape) && bytes > WORD_BYTES)
        zero_words(arena, object + WORD_BYTES, bytes - WORD_BYTES);
    return object;
}

#endif
