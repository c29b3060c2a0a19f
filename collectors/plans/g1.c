/* A model of HotSpot's G1 collector, as of OpenJDK 17: its allocation, its barrier, and when it
 * collects. collectors/hotspot/g1.h has the parts.
 *
 * Left out: the waste in the buffers from which threads allocate and copy; the ageing of soft
 * references; the unloading of classes and code. */
#include "collectors/hotspot/g1.h"
#include "collectors/plan.h"

enum {
    BUFFER_BYTES = 32 << 10, /* allocated between the turns of the concurrent threads */
    ARCHIVE_REGIONS = 2,
    LEAST_REGION_BYTES = 16 << 10,
    USUAL_PAUSE_MS = 200,
    USUAL_INITIATING_PERCENT = 45,
    USUAL_RESERVE_PERCENT = 10
};

static void start_barrier(struct collector *collector, void *state)
{
    struct g1 *g1 = (struct g1 *)collector;
    cards_start(collector, state);
    bump_start(&g1->dirty_cards, &collector->pool, REGION_METADATA, 1);
    bump_start(&g1->later_cards, &collector->pool, REGION_METADATA, 2);
    bump_start(&g1->shaded, &collector->pool, REGION_METADATA, 1);
}

INLINE bool is_marking(const struct g1 *g1)
{
    return g1->phase == SCANNING_ROOT_REGIONS || g1->phase == MARKING;
}

INLINE bool crosses_regions(const struct g1 *g1, struct write write)
{
    return write.target &&
           ((write.field - g1->pages.base) ^ (write.target - g1->pages.base)) >> g1->region_shift;
}

INLINE bool concerns_collector(struct tracer tracer, void *state, struct write write)
{
    (void)state;
    const struct g1 *g1 = (struct g1 *)tracer.collector;
    return is_marking(g1) || crosses_regions(g1, write);
}

/* Marking keeps a snapshot, so it shades what a write erases. */
INLINE void log_write(struct tracer tracer, void *state, struct write write)
{
    (void)state;
    struct g1 *g1 = (struct g1 *)tracer.collector;
    count_one(tracer.arena, REGION_BARRIER);
    if (is_marking(g1))
        shade(tracer, &g1->shaded, load_reference(tracer.arena, write.field));
    if (crosses_regions(g1, write))
        queue_card(tracer.arena, g1, write.field);
}

static const struct barrier_kind g1_barrier = {.start = start_barrier,
                                               .fast_path = count_barrier_test,
                                               .applies = concerns_collector,
                                               .slow_path = log_write,
                                               .stays_in_registers = true};

static address take_from_region(struct g1 *g1, uint64_t bytes)
{
    const struct g1_region *eden = g1->filling[EDEN_REGION];
    if (!eden || g1->cursor + bytes > eden->bottom + g1_region_bytes(g1))
        return 0;
    g1->cursor += bytes;
    uint64_t buffer = MIN(BUFFER_BYTES, g1_region_bytes(g1) / 2); /* it holds nothing humongous */
    buffer = g1->chance ? next_random(&g1->chance, buffer) : buffer;
    g1->limit = MIN(g1->cursor + buffer, eden->bottom + g1_region_bytes(g1));
    return g1->cursor - bytes;
}

static bool is_humongous(const struct g1 *g1, uint64_t bytes)
{
    return bytes > g1_region_bytes(g1) / 2;
}

/* Takes new regions, and returns 0 if it cannot. */
static address take_afresh(struct g1 *g1, uint64_t bytes, const struct shape *shape, bool may_grow)
{
    if (is_humongous(g1, bytes)) {
        struct g1_region *first = take_humongous(g1, bytes);
        if (!first)
            return 0;
        first->is_tracked = !shape->run_count;
        add_object(&first->objects, shape);
        return first->bottom;
    }
    retire_eden(g1);
    bool is_allowed = is_warming_up(&g1->collector) ||
                      g1->counts.eden + g1->counts.survivor < g1->policy.young_target;
    if (!is_allowed || !take_region(g1, EDEN_REGION, may_grow))
        return 0;
    g1->cursor = g1->filling[EDEN_REGION]->bottom;
    return take_from_region(g1, bytes);
}

static void collect_young(struct g1 *g1)
{
    finish_root_regions(g1);
    collect(&g1->collector, false);
}

static void collect_fully(struct g1 *g1, bool is_last_resort)
{
    g1->collector.is_cramped = g1->collector.references.must_clear = is_last_resort;
    collect(&g1->collector, true);
}

/* Before `begin` only full collections are made, and the heap follows what they leave. */
static address take_while_warming_up(struct g1 *g1, uint64_t bytes, const struct shape *shape)
{
    address object = take_afresh(g1, bytes, shape, false);
    if (!object)
        collect_fully(g1, false);
    while (!object) {
        if (g1->window == g1->addressable && g1->counts.committed > 4 * g1->addressable)
            arena_exhausted(g1->collector.manager.arena);
        uint64_t used = g1->counts.committed - free_regions(&g1->counts);
        g1->counts.greatest =
            MAX(g1->counts.committed + 1, 2 * (used + bytes / g1_region_bytes(g1)));
        commit_regions(g1, g1->counts.greatest);
        object = take_afresh(g1, bytes, shape, false);
    }
    return object;
}

static void read_heap_size(struct g1 *g1)
{
    g1->counts.greatest = greatest_heap(&g1->collector) >> g1->region_shift;
    g1->counts.least = initial_heap(&g1->collector, g1->choices) >> g1->region_shift;
}

static void raise_heap(struct g1 *g1)
{
    raise_greatest_heap(&g1->collector);
    read_heap_size(g1);
    commit_regions(g1, g1->counts.greatest);
}

static address take_after_collecting(struct g1 *g1, uint64_t bytes, const struct shape *shape)
{
    collect_young(g1);
    address object = take_afresh(g1, bytes, shape, true);
    for (unsigned tries = 0; !object; tries++) {
        if (tries < 2)
            collect_fully(g1, tries);
        else
            raise_heap(g1);
        object = take_afresh(g1, bytes, shape, true);
    }
    return object;
}

static OUT_OF_LINE address make_room(struct g1 *g1, uint64_t bytes, const struct shape *shape)
{
    if (has_warmed_up(&g1->collector) && !g1->policy.is_warm) {
        warm_up_policy(&g1->policy);
        plan_next_pause(g1);
    }
    if (has_begun(&g1->collector)) {
        refine_cards(g1);
        advance_marking(g1);
    }
    address object = is_humongous(g1, bytes) ? 0 : take_from_region(g1, bytes);
    if (object)
        return object;
    if (is_warming_up(&g1->collector))
        return take_while_warming_up(g1, bytes, shape);
    if (is_humongous(g1, bytes) && should_start_marking(g1, bytes)) {
        g1->wants_marking = g1->is_for_humongous = true;
        collect_young(g1);
        g1->is_for_humongous = false;
        if (!free_regions(&g1->counts) && g1->counts.committed == g1->counts.greatest)
            collect_fully(g1, true);
    }
    if (!needs_preventive_pause(&g1->policy, &g1->counts, divide_up(bytes, g1_region_bytes(g1))))
        object = take_afresh(g1, bytes, shape, false);
    return object ? object : take_after_collecting(g1, bytes, shape);
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    struct g1 *g1 = (struct g1 *)manager;
    uint64_t bytes = object_bytes(&g1->collector, shape);
    address object = g1->cursor;
    count_one(manager->arena, REGION_ALLOCATE);
    if (likely(object + bytes <= g1->limit))
        g1->cursor += bytes;
    else
        object = make_room(g1, bytes, shape);
    return initialise(manager->arena, object, bytes, shape, identity);
}

static void open_heap(struct g1 *g1)
{
    read_heap_size(g1);
    uint64_t used = g1->counts.old + g1->counts.humongous + g1->counts.archive;
    commit_regions(g1, MIN(MAX(g1->counts.least, used + 1), g1->counts.greatest));
    plan_next_pause(g1);
}

/* The heap's addresses end where its size says, unless warm-up has left an object beyond that. */
static void begin(struct manager *manager)
{
    struct g1 *g1 = (struct g1 *)manager;
    read_heap_size(g1);
    collect_fully(g1, false);
    if (g1->counts.old + g1->counts.humongous + g1->counts.archive > g1->counts.greatest)
        collect_fully(g1, true);
    while (g1->counts.old + g1->counts.humongous + g1->counts.archive > g1->counts.greatest)
        raise_heap(g1);
    while (g1->window && g1->regions[g1->window - 1].kind == FREE_REGION)
        g1->window--;
    open_heap(g1);
    pool_give_back_idle(&g1->collector.pool);
}

static uint64_t least_room(struct manager *manager, const struct shape *shape)
{
    const struct g1 *g1 = (struct g1 *)manager;
    uint64_t bytes = object_bytes(&g1->collector, shape);
    return is_humongous(g1, bytes) ? align_up(bytes, g1_region_bytes(g1)) : bytes;
}

/* A pause may free a humongous object too. */
static bool may_be_freed_young(const struct collector *collector, address object)
{
    return region_of((const struct g1 *)collector, object)->kind != OLD_REGION;
}

static void destroy(struct manager *manager)
{
    struct g1 *g1 = (struct g1 *)manager;
    dismiss(&g1->crew);
    dismiss(&g1->refiners);
    dismiss(&g1->markers);
    free_policy(&g1->policy);
    array_free(g1->candidates);
    memory_release(g1->regions, g1->addressable * sizeof *g1->regions);
    collector_destroy(manager);
}

static void start(struct collector *collector, const struct manager_setup *setup)
{
    struct g1 *g1 = (struct g1 *)collector;
    struct choices choices = g1->choices = choices_of(setup->type);
    unsigned workers = most_workers(collector, choices),
             markers = option_value(choices, "concurrent-threads", 0);
    collector->manager.begin = begin;
    collector->manager.destroy = destroy;
    collector->manager.least_room = least_room;
    collector->references.is_young_object = may_be_freed_young;
    g1->crew = make_crew(collector, choices, false);
    g1->markers = g1->refiners = make_crew(collector, choices, true);
    g1->markers.size = markers ? markers : MAX((workers + 2) / 4, 1);
    g1->chance = g1->crew.chance;
    g1->tolerated_cards = (uint64_t)workers * CARDS_IN_BUFFER;
    g1->counts.archive = option_value(choices, "archive", true) ? ARCHIVE_REGIONS : 0;
    start_policy(&g1->policy,
                 (struct g1_flags){g1_region_bytes(g1), option_value(choices, "nursery", 0),
                                   (double)option_value(choices, "pause", USUAL_PAUSE_MS) / 1000,
                                   option_value(choices, "initiating", USUAL_INITIATING_PERCENT),
                                   option_value(choices, "adaptive", true),
                                   option_value(choices, "reserve", USUAL_RESERVE_PERCENT),
                                   option_value(choices, "tenuring", OLDEST_AGE)},
                 workers);
    if (has_begun(collector))
        open_heap(g1);
}

static const char *find_conflict(struct choices choices)
{
    uint64_t region = option_value(choices, "region", 0);
    if (region && (region < LEAST_REGION_BYTES || region & (region - 1)))
        return "region is a power of two from 16K to 32M";
    if (option_value(choices, "nursery", 0) &&
        option_value(choices, "pause", USUAL_PAUSE_MS) != USUAL_PAUSE_MS)
        return "a nursery of fixed size leaves G1 no way to meet a goal for pauses; give one";
    return vm_conflict(choices);
}

static bool depends_on_machine(struct choices choices)
{
    return !option_value(choices, "seed", 0) || !option_value(choices, "threads", 0);
}

static const struct plan plan = {
    .bytes = sizeof(struct g1),
    .spaces = {{&g1_space_kind, offsetof(struct g1, space)}},
    .barrier = {&g1_barrier, offsetof(struct g1, cards)},
    .allocate = allocate,
    .collect_all = compact_regions,
    .collect_young = evacuate_regions,
    .start = start,
    .conflict = find_conflict,
};

#define OPTIONS(X)                                                                                 \
    X(USUAL_PAUSE_MS, "pause", .least = 1, .most = 1000000)                                        \
    X(0, "region", .most = MOST_REGION_BYTES, .is_size = true)                                     \
    X(0, "nursery", .most = MOST_FLAG_BYTES, .is_size = true)                                      \
    X(OLDEST_AGE, "tenuring", .most = OLDEST_AGE)                                                  \
    X(USUAL_INITIATING_PERCENT, "initiating", .most = 100)                                         \
    X(true, "adaptive", {"off", "on"})                                                             \
    X(USUAL_RESERVE_PERCENT, "reserve", .most = 50)                                                \
    X(0, "concurrent-threads", .most = MOST_WORKERS)                                               \
    X(true, "archive", {"off", "on"})                                                              \
    VM_OPTIONS(X)

DEFINE_COLLECTOR(g1, OPTIONS, .name = "g1", .rank = 224,
                 .summary = "a model of HotSpot's G1 collector; the heap is its -Xmx",
                 .operations = own_operations, .reads_clocks = depends_on_machine,
                 .calibrations = CALIBRATIONS("region=64K:archive=off:threads=2:seed=1"))
