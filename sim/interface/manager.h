/* What every allocator and collector offers to a replay. */
#ifndef SIM_INTERFACE_MANAGER_H
#define SIM_INTERFACE_MANAGER_H

#include "sim/interface/census.h"
#include "sim/interface/manager_class.h"
#include "sim/interface/mutator.h"
#include "sim/interface/notice.h"
#include "traces/event.h"

struct manager_setup {
    struct arena *arena; /* planned, not yet open */
    struct mutator *mutator;
    const struct manager_type *type;
    struct count_statistics *statistics; /* may be null; see collectors/count_statistics.h */
    uint64_t heap_bytes;
    void *prepared; /* null, or what was made for it before the replay: a real library's log */
};

/* A soft, weak, final or phantom reference, as the program sets it. Each object is no longer
 * strongly reachable once the clock is at its `until`. A soft referent keeps its slot for as long
 * as the reference lives. */
struct referral {
    uint32_t slot, until;
    uint32_t referent, referent_until; /* the first is 0 for null */
    enum strength strength : 8;
    bool is_awaited; /* the program comes back to the reference after the referent's death */
};

/* From a byte of an object, as far as the object is contiguous. It may run past its end. */
struct piece {
    address start;
    uint64_t bytes;
};

/* Returns the piece of the object that holds the byte at `offset`. */
typedef struct piece walker(struct manager *manager, address object, const struct shape *shape,
                            uint64_t offset);

/* For a manager that takes part in the program's accesses: it has a read barrier, or its objects
 * may be in pieces. */
struct layout {
    /* Makes a batch of accesses; see sim/interface/accesses.h. */
    void (*play)(struct manager *manager, const probe *at, const probe *end);

    walker *walk;   /* charged, as an access of the program's is */
    walker *locate; /* not charged */

    bool sees_loads; /* its read barrier runs on loads of pointers */
    bool forwards;   /* a reference may be to an old copy, whose second word leads to the object */
};

/* Makes one or more pointer writes, with a write barrier. The program's accesses lag behind: those
 * from `played` on are yet to be made, and any that precede a write must be made before its barrier
 * touches memory. Returns the first access that is still to be made. */
typedef const probe *write_player(struct manager *manager, const struct pointer_write *write,
                                  const struct pointer_write *end, const probe *played);

/* A reference is an object's address; the trace's offsets count from `payload_offset` past it. */
struct manager {
    struct arena *arena;
    struct mutator *mutator;
    uint64_t payload_offset;
    const struct layout *layout; /* null if objects are contiguous, and read without a barrier */

    /* `identity` is the header word for a manager that keeps one. A collector's new object has null
     * in its pointer fields. It does not return if the heap is too small. */
    address (*allocate)(struct manager *manager, const struct shape *shape, uint64_t identity);

    /* Allocators only. `resize` may be null; it returns the object's address, or 0 if it has to be
     * copied. */
    void (*free)(struct manager *manager, address object);
    address (*resize)(struct manager *manager, address object, uint64_t bytes);

    /* Collectors only, and may be null. Makes a large object of the `old` shape into the new one,
     * where it is and with its pointers; or returns false. It may collect first. */
    bool (*reshape)(struct manager *manager, address object, const struct shape *old,
                    const struct shape *shape, uint64_t identity);

    /* Null unless the collector keeps its pointers elsewhere than in the arena. Gives one slot's
     * object the pointers of another's. */
    void (*copy_pointers)(struct manager *manager, uint32_t to, uint32_t from);

    /* Collectors only, and may be null. It is called for each `refer` of the trace. */
    void (*refer)(struct manager *manager, struct referral referral);

    /* Allocators only, and may be null. It is called in order with the allocations and frees. */
    void (*notice)(struct manager *manager, enum notice notice, uint64_t value);
    bool heeds_only_tuning; /* it acts on trim and mallopt alone, so most replays skip `notice` */

    write_player *play_writes; /* null if it has no write barrier and no layout */

    /* Collectors only: the least share of the heap that such an object takes while it lives. */
    uint64_t (*least_room)(struct manager *manager, const struct shape *shape);
    bool never_collects;  /* after `begin`, so the dead take their shares too */
    bool never_fragments; /* so the shares, and a few pages, are also enough */

    /* May be null. For the checker, so not charged: the object's reference count just after a
     * collection, or UINT64_MAX if that has stuck. */
    uint64_t (*count_of)(const struct manager *manager, address object);

    /* Says what its memory holds, at no charge, or returns false if it cannot just now. If this is
     * null, all that objects do not take counts as external fragmentation. */
    bool (*take_census)(const struct manager *manager, struct census *census);

    /* May be null. Makes the starting heap; the replay does not charge it. */
    void (*begin)(struct manager *manager);
    void (*destroy)(struct manager *manager);
};

INLINE address reference_to(const struct manager *manager, uint32_t slot)
{
    return payload_of(manager->mutator, slot) - manager->payload_offset;
}

/* The header word: flags in the low bits, then the shape, then the slot. */
enum { FLAG_BITS = 64 - SHAPE_BITS - SLOT_BITS };

INLINE uint64_t make_identity(uint32_t slot, uint32_t shape)
{
    return ((uint64_t)slot << SHAPE_BITS | shape) << FLAG_BITS;
}

INLINE uint32_t header_slot(uint64_t header)
{
    return header >> (FLAG_BITS + SHAPE_BITS);
}

INLINE uint32_t header_shape(uint64_t header)
{
    return header >> FLAG_BITS & ((1 << SHAPE_BITS) - 1);
}

#endif
