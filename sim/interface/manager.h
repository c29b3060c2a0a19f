/* What every allocator and collector offers to a replay. */
#ifndef SIM_INTERFACE_MANAGER_H
#define SIM_INTERFACE_MANAGER_H

#include "sim/interface/census.h"
#include "sim/interface/mutator.h"
#include "sim/interface/notice.h"

struct manager;

struct manager_setup {
    struct arena *arena; /* planned, not yet open */
    struct mutator *mutator;
    const struct manager_type *type;
    struct count_statistics *statistics; /* may be null; see collectors/count_statistics.h */
    uint64_t heap_bytes;
    void *prepared; /* null, or what was made for it before the replay: a real library's log */
};

/* From a byte of an object, as far as the object is contiguous. It may run past its end. */
struct piece {
    address start;
    uint64_t bytes;
};

/* For a manager that takes part in the program's accesses, and whose objects may be in pieces. */
struct layout {
    /* Makes the accesses; see sim/interface/accesses.h. */
    void (*play)(struct manager *manager, const probe *at, const probe *end,
                 const uint32_t *loaded);

    /* The first is charged as an access of the program's is, and the second not at all. */
    struct piece (*walk)(struct manager *manager, address object, const struct shape *shape,
                         uint64_t offset);
    struct piece (*locate)(struct manager *manager, address object, const struct shape *shape,
                           uint64_t offset);

    bool sees_loads; /* it needs `loaded` */
    bool forwards;   /* a reference may be to an old copy, whose second word leads to the object */
};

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

    /* Allocators only, and may be null. It is called in order with the allocations and frees. */
    void (*notice)(struct manager *manager, enum notice notice, uint64_t value);

    /* The write barrier, if not null. It runs before the write, when its test passes. */
    void (*write)(struct manager *manager, address object, address field, address target);
    address barrier_objects_below, barrier_targets_from;
    bool watches_headers; /* the test is of the object's header, not of these */

    address cards; /* if not 0, the whole barrier is to dirty a byte of this table */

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

enum manager_kind { ALLOCATOR, COLLECTOR };

enum { OWN_OPTIONS = 8, MAX_OPTIONS = OWN_OPTIONS + 3, MAX_CHOICES = 10 };

/* The options of every collector, and of every allocator, come after a manager's own. */
enum { OPTION_SIZING = OWN_OPTIONS, OPTION_INITIAL, OPTION_BALANCE };
enum { OPTION_DELAY = OWN_OPTIONS };
enum pacing { SCHEDULE_TIME, SCHEDULE_WORK };
enum sizing_rule { SIZING_FIXED, SIZING_JIKES, SIZING_MEMBALANCER };

/* Written after a manager's name, as in rc:bits=3. With no choices it is a whole number. */
struct manager_option {
    const char *key;
    const char *choices[MAX_CHOICES]; /* end with null */
    uint64_t least, most;
    bool is_size; /* it may have a unit */
};

/* What is chosen for an option of a real library's that is left as the library has it. */
#define NOT_SET UINT64_MAX

struct manager_type {
    const char *name;
    enum manager_kind kind;
    const char *summary;
    struct manager *(*create)(const struct manager_setup *setup);

    /* The rest may be null or zero. */
    const struct manager_option *options; /* ends with a null key */
    uint64_t chosen[MAX_OPTIONS];         /* for each, its number or the index of its choice */

    /* Returns null, or why the choices cannot go together. */
    const char *(*conflict)(const uint64_t *chosen);

    bool has_layout;   /* so it needs a tape with every word on it */
    bool is_scheduled; /* its first option is an enum pacing */

    /* For a manager that is a library of this computer's. The first returns null, or what to
     * install; the second, text that changes whenever the library does. The caller frees both. */
    char *(*missing)(const struct manager_type *type);
    char *(*edition)(const struct manager_type *type);
    const char *library;          /* its path, if the user gave one */
    const char *const *variables; /* null, or NAME=VALUE for its environment, and then null */
};

/* Whether its decisions depend on the machine. */
static inline bool reads_clocks(const struct manager_type *type)
{
    return type->kind == COLLECTOR && (type->chosen[OPTION_SIZING] != SIZING_FIXED ||
                                       (type->is_scheduled && type->chosen[0] == SCHEDULE_TIME));
}

/* A real library keeps no header here, has no native copy, and needs no calibration. */
static inline bool is_real(const struct manager_type *type)
{
    return type->edition;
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
