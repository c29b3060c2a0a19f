/* What every collector is made of. A plan lists its spaces, its barrier and its trigger, and says
 * how it allocates and collects; the tracer, the budget and the accounts are shared.
 *
 * The heap's size is a budget of pages for all spaces, their metadata, and a reserve as large as
 * the spaces that a collection copies. */
#ifndef COLLECTORS_COLLECTOR_H
#define COLLECTORS_COLLECTOR_H

#include "collectors/barriers/barrier.h"
#include "collectors/references.h"
#include "collectors/sizing.h"
#include "collectors/spaces/bump.h"
#include "collectors/spaces/large.h"

#include <glib.h>

enum { MAX_SPACES = 8 };

/* With less room than this left for new objects, the next collection is full. */
enum { USUAL_LEAST_NURSERY = 256 << 10 };

#define LEAST_NURSERY_OPTION(X)                                                                    \
    X(USUAL_LEAST_NURSERY, "least-nursery", .most = UINT64_C(1) << 40, .is_size = true)

static inline uint64_t chosen_least_nursery(struct choices choices)
{
    return option_value(choices, "least-nursery", USUAL_LEAST_NURSERY);
}

/* The `buffer_share` of a plan that allocates in blocks and logs objects. */
enum { USUAL_BUFFER_SHARE = 32 };

struct space_entry {
    const struct space_kind *kind;
    size_t offset;         /* of the space, in the plan's struct */
    bool is_sticky;        /* young collections trace it too, and stop at what is marked */
    unsigned survivors_to; /* the index of the space that admits them, if its kind has no `trace` */
};

struct barrier_entry {
    const struct barrier_kind *kind; /* null if the plan has no barrier */
    size_t offset;                   /* of its state, in the plan's struct */
};

struct plan {
    size_t bytes; /* of the plan's struct, which starts with its `struct collector` */
    struct space_entry spaces[MAX_SPACES]; /* from the lowest address up; the young come last */
    unsigned eden, large; /* the indices of the spaces for small and for large new objects */
    struct barrier_entry barrier;

    /* Its read barrier and where its objects' bytes lie, or null; the class then `has_layout`.
     * `start` may give the manager another layout that has the same `locate`. */
    const struct layout *layout;

    /* Makes room for a request that found none, or ends the run. `failures` is 0 at first, and
     * then what the last call for this request returned. */
    unsigned (*trigger)(struct collector *collector, unsigned failures);

    address (*allocate)(struct manager *manager, const struct shape *shape, uint64_t identity);
    void (*collect_all)(struct collector *collector);

    /* The rest may be null or zero. */
    void (*collect_young)(struct collector *collector);

    /* Runs once the spaces have started, and before the barrier does. It may add regions. */
    void (*start)(struct collector *collector, const struct manager_setup *setup);
    const char *(*conflict)(struct choices choices); /* why the options cannot work, or null */
    unsigned buffer_share;        /* one part in so many of the free memory is kept for buffers */
    unsigned defragmenting_tries; /* as a space's, for what `collect_all` does itself */
    bool never_fragments; /* the live objects' shares of the heap, and a few pages, are enough */
};

struct collector {
    struct manager manager;
    const struct plan *plan;
    uint64_t most_small_bytes; /* a larger object goes to the plan's `large` space */
    struct amount survivors;   /* old objects, dead or alive; a full trace counts them anew */
    struct bump_range gray;    /* a stack of the objects whose fields are yet to be traced */

    /* By granule of addresses: 0 if the trace leaves it alone, else one more than its space's
     * index. */
    uint8_t condemned[MAX_GRANULES];

    struct space *spaces[MAX_SPACES];
    unsigned space_count;
    struct page_pool pool;
    struct sizing sizing;
    struct references references;
    uint64_t least_nursery_bytes;
    uint64_t pages_left;          /* in use after the last collection */
    unsigned buffer_share;        /* the plan's, unless its `start` says otherwise */
    const char *kind;             /* of the collection under way, as its log will have it */
    unsigned defragmenting_tries; /* the most of the plan's and its spaces' */
    bool next_is_full;
    bool is_cramped; /* the last collection left too little room, or none for the request */

    /* For the log of the collection under way. */
    uint64_t pages_before; /* in use at its start */
    uint64_t remembered;   /* the barrier's entries that it has taken */
    uint64_t young_bytes;  /* of the objects that it traced, and that stay young */
};

/* DEFINE_COLLECTOR of collectors/plan.h calls these two. `play_writes` is compiled for the plan. */
struct manager *collector_create(const struct manager_setup *setup, const struct plan *plan,
                                 write_player *play_writes);
const char *plan_conflict(const struct plan *plan, struct choices choices);

/* The manager's usual `begin`, `take_census` and `destroy`, for a plan that adds to them. */
void collector_begin(struct manager *manager);
bool collector_census(const struct manager *manager, struct census *census);
void collector_destroy(struct manager *manager);

/* Allocates in a space that has nothing at hand, running the trigger until that succeeds. */
address allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity);

/* The usual trigger. It tries a young collection, a full one, defragmenting ones, the buffers'
 * reserve, and a larger heap, in that order. */
unsigned collect_when_full(struct collector *collector, unsigned failures);

/* Pauses the program and runs the plan's `collect_all` or `collect_young`. */
void collect(struct collector *collector, bool is_full);

/* Raises the heap's limit by a quarter, or ends the run if it is at its greatest. */
void grow_or_give_up(struct collector *collector);

/* Resizes the heap after a collection's work, settles the accounts and ends the pause. */
void end_collection(struct collector *collector, struct collection collection);

/* Comes before a trace that keeps all that it reaches. */
void prepare_all(struct collector *collector);

/* Comes before a trace that keeps the young objects that it reaches, and all the old. */
void prepare_young(struct collector *collector);

/* Comes after a trace, and has every space release what the trace did not keep. */
void finish_collection(struct collector *collector);

/* Has the coming trace hand each object that it reaches in the region to the space. */
void condemn(struct space *space, const struct region *region);

/* The bytes that are free inside the blocks of all spaces. */
uint64_t reusable_bytes(const struct collector *collector);

/* The `least_room` of a space that can pack its objects with no gap. */
uint64_t room_when_packed(struct space *space, uint64_t bytes);

INLINE void *part_of(struct collector *collector, size_t offset)
{
    return (char *)collector + offset;
}

/* Whether young collections take the space's new objects to be alive. */
INLINE bool is_born_old(const struct plan *plan, unsigned index)
{
    return plan->collect_young && !plan->spaces[index].is_sticky &&
           !plan->spaces[index].kind->is_young;
}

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

/* Adds an object to `survivors`, or with a `change` of -1 takes it away. Only the simulator needs
 * the bytes. */
INLINE void add_survivor(struct collector *collector, const struct shape *shape, int change)
{
    invariant(change > 0 || collector->survivors.objects > 0);
    collector->survivors.objects += change;
    if (SIMULATED)
        collector->survivors.bytes += change * shape->bytes;
}

/* For each field, object or card that a collection takes from its barrier's record. */
INLINE void note_remembered(struct collector *collector)
{
    if (SIMULATED)
        collector->remembered++;
}

/* An object is zeroed if the program asks for that or if it has pointer fields, which a collection
 * must be able to read. */
INLINE bool needs_zeroing(const struct shape *shape)
{
    return shape->zeroed | shape->run_count;
}

/* Writes a new object's header, zeroes the rest if need be, and returns the object. */
INLINE address initialise(struct arena *arena, address object, uint64_t bytes,
                          const struct shape *shape, uint64_t identity)
{
    invariant(object && object % WORD_BYTES == 0 && identity == without_flags(identity));
    store64(arena, object, identity);
    if (needs_zeroing(shape) && bytes > WORD_BYTES)
        zero_words(arena, object + WORD_BYTES, bytes - WORD_BYTES);
    return object;
}

#endif
