/* A model of HotSpot's Parallel collector, as of OpenJDK 17. Its heap is Serial's, but workers
 * share each pause, and the sizes of the spaces adapt. Only eden takes new objects, unless they are
 * large or a full collection has left it no room.
 *
 * Left out: the buffers from which threads allocate and promote; the ageing of soft references; the
 * unloading of classes and code. A full collection slides as Serial's does, where the real one
 * finds new addresses from a bitmap. */
#include "collectors/hotspot/adaptive_sizing.h"
#include "collectors/hotspot/generations.h"
#include "collectors/hotspot/vm.h"
#include "collectors/plan.h"

enum {
    USUAL_TIME_RATIO = 99,
    STRIPE_BYTES = 128 * CARD_BYTES,     /* the cards that one task scans */
    COMPACTION_REGION_BYTES = 512 << 10, /* that one task fills */
    FIRST_THOROUGH_COLLECTION = 3,       /* full ones that leave no gap: this one, */
    MOST_COLLECTIONS_WITH_GAPS = 20,     /* and one after so many that may */
    OLD_ALLOCATIONS_WHEN_CRAMPED = 63,   /* before the next collection, if one left eden full */
    MOST_FUTILE_COLLECTIONS = 5
};

struct parallel {
    struct generations heap;
    struct adaptive_sizing sizing;
    struct choices choices;
    struct crew crew;

    /* The tasks that the collection under way has yet to start. */
    struct root_tasks roots;
    address next_stripe, stripes_end;

    uint64_t *live_by_region; /* bytes of the old space, as marking finds them */
    uint64_t full_collections, last_thorough;
    unsigned old_allocations_left;
};

static struct occupancy_of_spaces occupancy_of(const struct generations *heap)
{
    return (struct occupancy_of_spaces){used_in(heap, OLD), used_in(heap, EDEN),
                                        used_in(heap, FROM), used_in(heap, TO)};
}

/* The old generation grows at once for an object, but a full collection fills only what is
 * committed. A survivor space holds no lasting object, so a trial counts it as a reserve. */
static void apply_sizes(struct parallel *parallel)
{
    struct generations *heap = &parallel->heap;
    struct adaptive_sizing *sizing = &parallel->sizing;
    cover_old(sizing, used_in(heap, OLD));
    heap->slider.capacities[OLD] = sizing->old.most;
    heap->slider.capacities[EDEN] = sizing->eden_bytes;
    heap->slider.capacities[FROM] = bytes_of(sizing->from);
    heap->slider.capacities[TO] = bytes_of(sizing->to);
    heap->tenuring_age = sizing->tenuring_age;
    heap->collector.pool.limit = (sizing->old.committed + sizing->young.committed) / PAGE_BYTES;
    heap->collector.pool.copy_reserve = (sizing->young.committed - sizing->eden_bytes) / PAGE_BYTES;
    size_crew(&parallel->crew, parallel->choices, heap->collector.pool.limit * PAGE_BYTES);
}

/* A trial looks for a heap that is enough however the spaces adapt, so it fixes them at their
 * worst. */
static void lay_out(struct parallel *parallel)
{
    struct collector *collector = &parallel->heap.collector;
    struct adaptive_sizing *sizing = &parallel->sizing;
    bool is_trial = collector->sizing.trial;
    sizing->flags.adapts &= !is_trial;
    while (!lay_out_generations(
        sizing, is_trial ? greatest_heap(collector) : initial_heap(collector, parallel->choices),
        greatest_heap(collector)))
        raise_greatest_heap(collector);
    if (is_trial && option_value(parallel->choices, "adaptive", true))
        widen_survivors(sizing);
    apply_sizes(parallel);
}

static double seconds_now(struct parallel *parallel)
{
    return parallel->sizing.flags.adapts ? clocks_now(&parallel->heap.collector).elapsed : 0;
}

static void swap_survivors(struct parallel *parallel)
{
    swap_survivor_spaces(&parallel->heap);
    swap_survivor_extents(&parallel->sizing);
}

INLINE address copy(struct tracer tracer, address object)
{
    return copy_young(tracer, object, true);
}

INLINE void copy_target(struct tracer tracer, address field)
{
    visit_and_card(tracer, field, copy);
}

static OUT_OF_LINE void scan_card(struct collector *collector, address start)
{
    visit_old_card(collector, start, copy_target);
}

static uint64_t start_scavenging_task(struct collector *collector)
{
    struct parallel *parallel = (struct parallel *)collector;
    address start = parallel->next_stripe;
    if (start >= parallel->stripes_end)
        return visit_next_root(tracer_of(collector), &parallel->roots, copy);
    parallel->next_stripe = MIN(start + STRIPE_BYTES, parallel->stripes_end);
    uint64_t cards =
        scan_dirty_cards(collector, &parallel->heap.cards, start, parallel->next_stripe, scan_card);
    return OBJECT_EFFORT + cards * CARD_BYTES;
}

static uint64_t follow_copies(struct collector *collector, uint64_t allowed)
{
    return follow_gray(tracer_of(collector), allowed, copy_target);
}

static void collect_young(struct collector *collector)
{
    struct parallel *parallel = (struct parallel *)collector;
    struct generations *heap = &parallel->heap;
    struct pause_times pause = {seconds_now(parallel)};
    start_scavenge(heap);
    parallel->roots = find_root_tasks(collector);
    parallel->next_stripe = old_range(heap)->region.base;
    parallel->stripes_end = old_range(heap)->cursor;
    work_on(&parallel->crew, &(struct job){start_scavenging_task, follow_copies}, UINT64_MAX);
    do_vm_work(&parallel->crew, false, 1); /* for weak tables */
    uint64_t promoted = finish_scavenge(heap, parallel->stripes_end);

    pause.end = seconds_now(parallel);
    if (has_warmed_up(collector))
        skip_first_collections(&parallel->sizing);
    time_young_collection(&parallel->sizing, pause);
    if (!heap->promotion_failed) {
        swap_survivors(parallel);
        adapt_after_young(&parallel->sizing, occupancy_of(heap), promoted, heap->has_overflowed,
                          pause.end);
    }
    apply_sizes(parallel);
}

INLINE address mark(struct tracer tracer, address object)
{
    struct parallel *parallel = (struct parallel *)tracer.collector;
    if (!object || !sliding_trace(tracer, &parallel->heap.slider.space, object).is_first)
        return object;
    const struct bump_range *old = old_range(&parallel->heap);
    uint64_t region = (MIN(object, old->cursor) - old->region.base) / COMPACTION_REGION_BYTES;
    parallel->live_by_region[region + (object >= old->cursor)] +=
        extent_of(tracer.collector, peek64(tracer.arena, object));
    return object;
}

INLINE void mark_target(struct tracer tracer, address field)
{
    mark(tracer, load_reference(tracer.arena, field));
}

static uint64_t start_marking_task(struct collector *collector)
{
    return visit_next_root(tracer_of(collector), &((struct parallel *)collector)->roots, mark);
}

static uint64_t follow_marks(struct collector *collector, uint64_t allowed)
{
    return follow_gray(tracer_of(collector), allowed, mark_target);
}

/* The most of the old space that may stay as gaps. It follows a normal curve of how full that is.
 */
static double tolerated_gap_share(double density)
{
    constexpr double mean = 0.5;
    constexpr double deviation = 0.8;
    constexpr double least = 0.01;
    double here = (density - mean) / deviation, full = (1 - mean) / deviation;
    return least + (exp(-here * here / 2) - exp(-full * full / 2)) / (sqrt(2 * M_PI) * deviation);
}

/* The gaps in the dense prefix: the regions at the start of the old space whose objects stay. It is
 * the one that frees most for its work, in which an object that moves counts a quarter more. */
static uint64_t gaps_to_leave(const struct parallel *parallel, uint64_t regions)
{
    const uint64_t *live_by_region = parallel->live_by_region;
    double live = 0, used = (double)used_in(&parallel->heap, OLD);
    double capacity = (double)parallel->heap.slider.capacities[OLD];
    for (uint64_t region = 0; region < regions; region++)
        live += (double)live_by_region[region];
    if (live + (double)live_by_region[regions] > capacity)
        return 0;
    double most_gaps = capacity * tolerated_gap_share(live / capacity);
    double staying = 0, best_ratio = 0, best_gaps = 0;
    for (uint64_t region = 0; region < regions; staying += (double)live_by_region[region++]) {
        double gaps = MAX((double)(region * COMPACTION_REGION_BYTES) - staying, 0);
        double ratio = (used - live - gaps) / MAX(staying + 1.25 * (live - staying), 1);
        if (gaps <= most_gaps && ratio > best_ratio)
            best_ratio = ratio, best_gaps = gaps;
    }
    return (uint64_t)best_gaps;
}

static bool must_be_thorough(struct parallel *parallel)
{
    const struct collector *collector = &parallel->heap.collector;
    uint64_t count = parallel->full_collections += has_begun(collector);
    bool is_thorough = collector->is_cramped || !has_begun(collector) ||
                       count == FIRST_THOROUGH_COLLECTION ||
                       count - parallel->last_thorough > MOST_COLLECTIONS_WITH_GAPS;
    parallel->last_thorough = is_thorough ? count : parallel->last_thorough;
    return is_thorough;
}

static void collect_all(struct collector *collector)
{
    struct parallel *parallel = (struct parallel *)collector;
    struct generations *heap = &parallel->heap;
    struct pause_times pause = {seconds_now(parallel)};
    uint64_t regions = used_in(heap, OLD) / COMPACTION_REGION_BYTES + 1;
    g_autofree uint64_t *live_by_region = g_new0(uint64_t, regions + 1); /* then the young */
    parallel->live_by_region = live_by_region;
    if (has_begun(collector))
        heap->slider.capacities[OLD] = parallel->sizing.old.committed;
    do_vm_work(&parallel->crew, true, 2); /* for weak tables, and to adjust the roots */
    prepare_all(collector);
    parallel->roots = find_root_tasks(collector);
    work_on(&parallel->crew, &(struct job){start_marking_task, follow_marks}, UINT64_MAX);
    heap->slider.gap_allowance = must_be_thorough(parallel) ? 0 : gaps_to_leave(parallel, regions);
    start_divided_work(&parallel->crew);
    compact_generations(heap);
    end_divided_work(&parallel->crew, collector->pool.used * PAGE_BYTES / COMPACTION_REGION_BYTES);
    if (!has_begun(collector))
        return;

    pause.end = seconds_now(parallel);
    if (parallel->sizing.flags.adapts && !used_in(heap, FROM))
        swap_survivors(parallel);
    adapt_after_full(&parallel->sizing, occupancy_of(heap), pause);
    apply_sizes(parallel);
}

/* Returns whether it made one, and that succeeded. */
static bool try_young_collection(struct parallel *parallel)
{
    struct generations *heap = &parallel->heap;
    double likely_bytes = MIN(padded(&parallel->sizing.promoted),
                              (double)(used_in(heap, EDEN) + used_in(heap, FROM)));
    cover_old(&parallel->sizing, used_in(heap, OLD));
    if (used_in(heap, TO) || heap->promotion_failed ||
        likely_bytes >= (double)parallel->sizing.old.committed - (double)used_in(heap, OLD))
        return false;
    collect(&heap->collector, false);
    return !heap->promotion_failed;
}

static void collect_fully(struct parallel *parallel, bool is_last_resort)
{
    struct collector *collector = &parallel->heap.collector;
    collector->is_cramped =
        is_last_resort || parallel->sizing.futile_collections + 1 >= MOST_FUTILE_COLLECTIONS;
    if (collector->is_cramped && !is_warming_up(collector))
        collector->references.must_clear = true;
    collect(collector, true);
}

static address take_anywhere(struct generations *heap, uint64_t bytes, const struct shape *shape)
{
    address object = take(heap, EDEN, bytes);
    return object ? object : take_old(heap, bytes, shape);
}

/* Before `begin` all objects are old, and their space follows them. */
static address take_while_warming_up(struct generations *heap, uint64_t bytes,
                                     const struct shape *shape)
{
    struct page_pool *pool = &heap->collector.pool;
    address object = take_old(heap, bytes, shape);
    if (object)
        return object;
    collect(&heap->collector, true);
    pool->limit = MAX(pool->limit, 2 * pages_for(used_in(heap, OLD) + bytes));
    heap->slider.capacities[OLD] = pool->limit * PAGE_BYTES;
    return take_old(heap, bytes, shape);
}

static OUT_OF_LINE address make_room(struct generations *heap, uint64_t bytes,
                                     const struct shape *shape)
{
    struct parallel *parallel = (struct parallel *)heap;
    if (is_warming_up(&heap->collector))
        return take_while_warming_up(heap, bytes, shape);
    bool is_large = bytes >= parallel->sizing.eden_bytes / 2;
    address object = is_large || parallel->old_allocations_left ? take_old(heap, bytes, shape) : 0;
    parallel->old_allocations_left -= !is_large && parallel->old_allocations_left;
    if (object)
        return object;

    bool was_young = try_young_collection(parallel);
    if (was_young && bytes > room_in(heap, EDEN))
        try_young_collection(parallel);
    if (!was_young || bytes > room_in(heap, EDEN))
        collect_fully(parallel, false);
    if (bytes <= room_in(heap, EDEN))
        parallel->old_allocations_left = 0;
    else if (bytes < parallel->sizing.eden_bytes / 2 && !parallel->old_allocations_left)
        parallel->old_allocations_left = OLD_ALLOCATIONS_WHEN_CRAMPED;
    if (bytes > MAX(room_in(heap, EDEN), room_in(heap, OLD))) {
        try_young_collection(parallel);
        collect_fully(parallel, true);
    }
    while (parallel->sizing.futile_collections >= MOST_FUTILE_COLLECTIONS ||
           !(object = take_anywhere(heap, bytes, shape))) {
        raise_greatest_heap(&heap->collector);
        lay_out(parallel);
    }
    return object;
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    return allocate_in_eden(manager, shape, identity, make_room);
}

static void begin(struct manager *manager)
{
    struct parallel *parallel = (struct parallel *)manager;
    struct generations *heap = &parallel->heap;
    for (bool is_last_resort = false;; is_last_resort = true) {
        lay_out(parallel);
        heap->slider.capacities[FROM] = heap->slider.capacities[TO] = 0;
        collect_fully(parallel, is_last_resort);
        if (!used_in(heap, FROM) && !used_in(heap, TO))
            break;
        if (is_last_resort)
            raise_greatest_heap(&heap->collector);
    }
    lay_out(parallel);
    pool_give_back_idle(&heap->collector.pool);
}

static void destroy(struct manager *manager)
{
    dismiss(&((struct parallel *)manager)->crew);
    collector_destroy(manager);
}

static struct adaptive_flags read_flags(struct choices choices)
{
    return (struct adaptive_flags){option_value(choices, "nursery", 0),
                                   option_value(choices, "new-ratio", USUAL_NEW_RATIO),
                                   option_value(choices, "survivor-ratio", 0),
                                   option_value(choices, "tenuring", OLDEST_AGE),
                                   option_value(choices, "time-ratio", USUAL_TIME_RATIO),
                                   option_value(choices, "adaptive", true)};
}

static const char *find_conflict(struct choices choices)
{
    struct adaptive_flags flags = read_flags(choices);
    if (flags.young_bytes && flags.new_ratio != USUAL_NEW_RATIO)
        return "nursery and new-ratio both set the young spaces' size; give one";
    if (flags.young_bytes % GENERATION_ALIGNMENT ||
        (flags.young_bytes && flags.young_bytes < LEAST_YOUNG_BYTES))
        return "each of the three young spaces is a multiple of 512K, so nursery is one from 1536K "
               "up";
    if (!flags.adapts && flags.time_ratio != USUAL_TIME_RATIO)
        return "time-ratio is the goal of adaptive sizing, which is off";
    return vm_conflict(choices);
}

static bool depends_on_machine(struct choices choices)
{
    return read_flags(choices).adapts || !option_value(choices, "threads", 0);
}

/* With no `begin` in the trace, the first allocation lays the heap out, since that may fail. */
static address allocate_first(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    lay_out((struct parallel *)manager);
    manager->allocate = allocate;
    return allocate(manager, shape, identity);
}

static void start(struct collector *collector, const struct manager_setup *setup)
{
    struct parallel *parallel = (struct parallel *)collector;
    uint64_t *capacities = parallel->heap.slider.capacities;
    start_generations(&parallel->heap);
    collector->manager.begin = begin;
    collector->manager.destroy = destroy;
    collector->manager.allocate = has_begun(collector) ? allocate_first : allocate;
    parallel->choices = choices_of(setup->type);
    parallel->sizing.flags = read_flags(parallel->choices);
    parallel->crew = make_crew(collector, parallel->choices, false);
    capacities[OLD] = collector->pool.limit * PAGE_BYTES;
    capacities[EDEN] = capacities[FROM] = capacities[TO] = 0;
}

static const struct plan plan = {
    .bytes = sizeof(struct parallel),
    GENERATIONS_PLAN,
    .allocate = allocate,
    .collect_all = collect_all,
    .collect_young = collect_young,
    .start = start,
    .conflict = find_conflict,
};

#define OPTIONS(X)                                                                                 \
    YOUNG_SIZE_OPTIONS(X)                                                                          \
    X(0, "survivor-ratio", .most = 1000)                                                           \
    X(OLDEST_AGE, "tenuring", .most = OLDEST_AGE)                                                  \
    X(true, "adaptive", {"off", "on"})                                                             \
    X(USUAL_TIME_RATIO, "time-ratio", .most = 10000)                                               \
    VM_OPTIONS(X)

DEFINE_COLLECTOR(parallel, OPTIONS, .name = "parallel", .rank = 222,
                 .summary = "a model of HotSpot's Parallel collector; the heap is its -Xmx",
                 .operations = own_operations, .reads_clocks = depends_on_machine,
                 .calibrations = CALIBRATIONS("adaptive=off:threads=2"))
