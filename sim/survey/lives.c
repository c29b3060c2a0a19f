#include "sim/survey/lives.h"

#include "support/number_map.h"
#include "traces/binary_scan.h"

/* Most events name a young object, whose slot is found without hashing. */
enum { YOUNG_OBJECTS = 1 << 20 };

struct pass {
    struct life_watcher *watcher;
    struct births births;
    uint64_t beginnings_to_come;
    uint32_t *young;       /* slots, by object modulo YOUNG_OBJECTS; 0 once it has lost its slot */
    struct number_map old; /* the slots of older objects */
    uint32_t *tenants;     /* objects, by slot */
};

static inline bool is_young(const struct pass *pass, uint32_t object)
{
    return pass->watcher->now.clock - object < YOUNG_OBJECTS;
}

static inline uint32_t slot_of(const struct pass *pass, uint32_t object)
{
    if (!object)
        return 0;
    return is_young(pass, object) ? pass->young[object % YOUNG_OBJECTS]
                                  : number_map_get(&pass->old, object);
}

static void give_slot(struct pass *pass, uint32_t slot)
{
    uint32_t evicted = pass->tenants[slot];
    if (evicted && is_young(pass, evicted))
        pass->young[evicted % YOUNG_OBJECTS] = 0;
    else if (evicted)
        number_map_remove(&pass->old, evicted);
    uint32_t object = pass->tenants[slot] = ++pass->watcher->now.clock;
    uint32_t *place = &pass->young[object % YOUNG_OBJECTS];
    if (*place)
        number_map_set(&pass->old, object - YOUNG_OBJECTS, *place);
    *place = slot;
}

/* Returns the allocation that ends it. */
static struct birth end_clock(struct pass *pass)
{
    struct life_watcher *watcher = pass->watcher;
    struct birth birth = next_birth(&pass->births);
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        for (uint32_t slot; (slot = next_death(&pass->births, oracle));)
            watcher->died(watcher, slot, oracle);
    if (watcher->clock_ends)
        watcher->clock_ends(watcher);
    return birth;
}

static void follow_allocation(struct pass *pass, const struct event *event)
{
    struct life_watcher *watcher = pass->watcher;
    struct birth birth = end_clock(pass);
    give_slot(pass, birth.slot);
    watcher->now.allocated += birth.bytes;
    watcher->born(watcher, &birth, event);
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        if (birth.old.dies_under >> oracle & 1)
            watcher->died(watcher, birth.old.slot, oracle);
}

static inline __attribute__((always_inline)) void follow(void *context, const struct event *event)
{
    struct pass *pass = context;
    struct life_watcher *watcher = pass->watcher;
    if (event->kind == EVENT_NEW || event->kind == EVENT_REALLOC) {
        follow_allocation(pass, event);
    } else if (event->kind == EVENT_FREE) {
        watcher->died(watcher, slot_of(pass, event->object), ORACLE_PROGRAM);
    } else {
        if (event->kind == EVENT_BEGIN || event->kind == EVENT_FORK)
            watcher->has_begun = !--pass->beginnings_to_come;
        if (watcher->saw)
            watcher->saw(watcher, event, slot_of(pass, event->object),
                         slot_of(pass, event->target));
    }
}

void follow_lives(const struct tape *tape, struct life_watcher *watcher)
{
    size_t tenants_bytes = tape->summary->slots * sizeof(uint32_t);
    struct pass pass = {.watcher = watcher,
                        .births = births_open(tape),
                        .beginnings_to_come = count_beginnings(&tape->summary->totals),
                        .young = memory_reserve(YOUNG_OBJECTS * sizeof(uint32_t)),
                        .tenants = memory_reserve(tenants_bytes)};
    watcher->has_begun = !pass.beginnings_to_come;
    struct input input = trace_file_as_binary(tape->trace);
    scan_binary_trace(&input, NULL, follow, &pass);
    end_clock(&pass);
    input_close(&input);
    births_close(&pass.births);
    number_map_free(&pass.old);
    memory_release(pass.young, YOUNG_OBJECTS * sizeof(uint32_t));
    memory_release(pass.tenants, tenants_bytes);
}
