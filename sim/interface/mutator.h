/* The program, as a manager sees it. A real program follows its objects for free, so the functions
 * here are bookkeeping. */
#ifndef SIM_INTERFACE_MUTATOR_H
#define SIM_INTERFACE_MUTATOR_H

#include "sim/interface/arena.h"
#include "sim/interface/windows.h"
#include "traces/sample.h"

enum phase {
    WARMING_UP, /* before `begin`, when the heap's size does not bind */
    BEGINNING,  /* the starting heap is made, at the next allocation */
    MEASURING
};

struct collection {
    const char *kind;          /* "full" for a stop-the-world trace of the whole heap */
    bool is_complete;          /* it leaves no garbage */
    bool is_incremental;       /* all pauses since the last collection were parts of it */
    bool keeps_soft_referents; /* which are not strongly reachable, and yet no garbage */
    uint64_t live_objects;     /* left in the heap */
    uint64_t used_bytes;       /* of pages, afterwards */
    uint64_t heap_bytes;       /* the limit, afterwards */
    uint64_t used_bytes_before;

    /* Only a collection that leaves the old objects untraced has the last two. */
    bool is_young;
    uint64_t promoted_bytes; /* of the objects that it made old */
    uint64_t remembered;     /* the fields, objects or cards that its barrier had recorded */
};

/* Some objects, and the sum of the sizes that the trace gives them. */
struct amount {
    uint64_t objects, bytes;
};

/* Seconds since `begin`. Waiting for a page is not among them, so no decision depends on the
 * size of physical memory. */
struct clocks {
    double elapsed, paused;
};

struct owner {
    uint32_t slot, shape;
    probe first_piece_end; /* those before this need no walk */
};

struct mutator {
    const struct shape *shapes;
    const struct pointer_run *runs;
    bool objects_have_header; /* their first word is the manager's to use */
    uint64_t *windows;        /* by slot: where the window is, less the slot's own offset */
    struct owner *owners;     /* by slot: whose window it is; kept for allocators and for layouts */

    /* Of the stretch of the trace that is being played: its first probe, and by probe the slot that
     * it loads a pointer to, or 0. The second is only for a layout that `sees_loads`. */
    const probe *probes;
    const uint32_t *loaded;

    /* Only for a manager whose class `asks_sites`. Sites are numbered from 0, which is unknown. */
    uint32_t site_count;
    const char *const *site_names; /* by site */
    const uint32_t *sites;         /* by allocation, from the one at `sites_clock`; see next_site */
    uint32_t sites_clock;

    enum phase phase;

    /* The difference is in the heap. A collector keeps `reclaimed` and what follows up to date. */
    struct amount born, reclaimed;
    uint64_t traced_bytes, missed_deadlines;
    uint64_t grown_bytes; /* the largest heap so far, if a real collector sizes its own */

    /* The slots of the objects that the program holds, each once. */
    size_t (*find_roots)(struct mutator *mutator, const uint32_t **slots);

    /* For a manager that counts its roots, at each allocation: each call gives the slot of one more
     * object that the program has taken hold of, or let go of, since the last; then 0. */
    uint32_t (*next_held)(struct mutator *mutator);
    uint32_t (*next_let_go)(struct mutator *mutator);

    struct clocks (*read_clocks)(struct mutator *mutator);

    /* For a real library: a sample of its own code, which stands for its work from now on. */
    void (*take_sample)(struct mutator *mutator, const struct core_sample *sample);

    /* For a model of a Java VM's collector, in a pause: charges the recorded VM's work on its own
     * roots and tables. It does nothing for another trace. */
    void (*charge_vm_work)(struct mutator *mutator, bool is_full);

    /* What a manager does between these two is spread over cores, and only `elapsed_share` of its
     * time holds the program up. The second returns all of it, in seconds; 0 if no time is kept. */
    void (*start_shared_work)(struct mutator *mutator);
    double (*end_shared_work)(struct mutator *mutator, double elapsed_share);

    /* What a manager does between these two is not charged. */
    void (*stop_accounts)(struct mutator *mutator);
    void (*resume_accounts)(struct mutator *mutator);

    /* `collection` is null if the pause ends none. */
    void (*pause)(struct mutator *mutator);
    void (*resume)(struct mutator *mutator, const struct collection *collection);
};

/* The trace's clock: the allocations so far. */
BOOKKEEPING uint32_t clock_of(const struct mutator *mutator)
{
    return mutator->born.objects;
}

/* The site of the object that is being allocated. A compiler would know it, so it costs nothing. */
BOOKKEEPING uint32_t next_site(const struct mutator *mutator)
{
    invariant(mutator->sites);
    return mutator->sites[clock_of(mutator) - mutator->sites_clock];
}

BOOKKEEPING void note_reclaimed(struct mutator *mutator, uint64_t bytes)
{
    mutator->reclaimed.objects++;
    mutator->reclaimed.bytes += bytes;
}

/* Where the bytes that the trace speaks of start. */
BOOKKEEPING address payload_of(const struct mutator *mutator, uint32_t slot)
{
    return mutator->windows[slot] + (uint64_t)slot * WINDOW_BYTES;
}

BOOKKEEPING void place_payload(struct mutator *mutator, uint32_t slot, address payload,
                               const struct shape *shape)
{
    uint64_t window = payload - (uint64_t)slot * WINDOW_BYTES;
    mutator->windows[slot] = window;
    for (uint32_t index = 1, count = windows_of(shape); index < count; index++)
        mutator->windows[slot + index] = window;
}

/* Collectors also move dead objects, whose slots may be another object's by now. */
BOOKKEEPING void payload_moved(struct mutator *mutator, uint32_t slot, address from, address to,
                               const struct shape *shape)
{
    if (likely(payload_of(mutator, slot) == from))
        place_payload(mutator, slot, to, shape);
}

#endif
