/* A model of HotSpot's Serial collector, as of OpenJDK 17.
 *
 * Objects of any size are born in eden. A young collection copies the survivors to the empty
 * survivor space, or promotes them once they are old enough or do not fit. It is skipped for a full
 * one if the old space is unlikely to hold what would be promoted. A full collection slides
 * everything into the old space, and what does not fit there into eden. The heap's size counts the
 * spaces alone, as -Xmx does.
 *
 * If -Xms is less than that, a young collection that outgrows the old space brings a full one,
 * which resizes both generations.
 *
 * Soft references are cleared only as a last resort. Each pause includes the VM's work on its own
 * roots and tables, as the trace has measured it.
 *
 * Left out: thread-local buffers and their waste; the ageing of soft references; the
 * unloading of classes and code. */
#include "collectors/hotspot/average.h"
#include "collectors/hotspot/generations.h"
#include "collectors/hotspot/tenuring.h"
#include "collectors/hotspot/vm.h"
#include "collectors/plan.h"

enum {
    USUAL_SURVIVOR_RATIO = 8,
    SPACE_ALIGNMENT = 64 << 10,
    USUAL_TARGET_PERCENT = 50,
    GAP_PERCENT = 5, /* of the old space, that a full collection may leave as gaps */
    COMPACT_FULLY_EVERY = 4,
    LEAST_OLD_ROOM = 10000,
    LEAST_WEIGHT_PERCENT = 10, /* of the latest promotion in its mean */
    LEAST_FREE_PERCENT = 40,   /* of the old space after a full collection, if it may be resized */
    MOST_FREE_PERCENT = 70,
    LEAST_RESIZING_BYTES = 192 << 10,
    FIRST_SHRINKING_PERCENT = 10 /* of the excess; four times more at each further collection */
};

/* The options, each of which is a flag of HotSpot's. */
struct tuning {
    uint64_t initial_bytes;  /* -Xms; 0 for the whole heap */
    uint64_t young_bytes;    /* -Xmn; 0 to follow the new ratio */
    uint64_t new_ratio;      /* NewRatio: the old space over the young ones */
    uint64_t survivor_ratio; /* SurvivorRatio: eden over one survivor space */
    uint64_t oldest_age;     /* MaxTenuringThreshold */
    uint64_t
        target_percent; /* TargetSurvivorRatio: how full tenuring aims to leave a survivor space */
};

struct division {
    uint64_t old, young;
};

struct serial {
    struct generations heap;
    struct tuning tuning;
    address unscanned_copy, unscanned_promotion; /* the first, in a young collection */
    struct average promoted;
    uint64_t full_collections;
    bool young_is_futile; /* the next collection is full; until then, allocate in any space */

    struct division least, committed, most; /* only -Xms sets these apart */
    uint64_t earlier_old;                   /* committed before the last young collection */
    uint64_t shrinking_percent;
};

/* The young generation is smaller if need be, to leave the old one `least_old` bytes. */
static struct division division_of(const struct tuning *tuning, uint64_t heap, uint64_t least_old)
{
    uint64_t wanted = tuning->young_bytes ? tuning->young_bytes : heap / (tuning->new_ratio + 1);
    uint64_t young =
        MIN(wanted, heap - MIN(MAX(least_old, SPACE_ALIGNMENT), heap)) & -SPACE_ALIGNMENT;
    return (struct division){heap - young, young};
}

static void commit(struct serial *serial, struct division sizes)
{
    uint64_t survivor = sizes.young / (serial->tuning.survivor_ratio + 2) & -SPACE_ALIGNMENT;
    uint64_t *capacities = serial->heap.slider.capacities;
    capacities[OLD] = sizes.old;
    capacities[EDEN] = sizes.young - 2 * survivor;
    capacities[FROM] = capacities[TO] = survivor;
    serial->committed = sizes;
    serial->heap.collector.pool.limit = (sizes.old + sizes.young) / PAGE_BYTES;
}

/* Divides the heap's limit between the generations. The young one is not used during warm-up. */
static void divide_heap(struct serial *serial, uint64_t least_old)
{
    const struct collector *collector = &serial->heap.collector;
    uint64_t heap = collector->pool.limit * PAGE_BYTES;
    serial->least = serial->most =
        division_of(&serial->tuning, heap, is_warming_up(collector) ? heap : least_old);
    commit(serial, serial->most);
}

/* Starts from -Xms, if that holds the starting heap. A trial looks for -Xmx, and does without. */
static void start_small(struct serial *serial)
{
    uint64_t initial = serial->tuning.initial_bytes & -SPACE_ALIGNMENT;
    if (!initial || initial >= serial->most.old + serial->most.young ||
        serial->heap.collector.sizing.trial || used_in(&serial->heap, EDEN))
        return;
    struct division least = division_of(&serial->tuning, initial, 0);
    serial->least =
        (struct division){MIN(least.old, serial->most.old), MIN(least.young, serial->most.young)};
    least.old = align_up(used_in(&serial->heap, OLD), SPACE_ALIGNMENT);
    commit(serial, (struct division){CLAMP(least.old, serial->least.old, serial->most.old),
                                     serial->least.young});
}

/* Grows the old generation to hold so many bytes more, if it can. */
static void expand_old(struct serial *serial, uint64_t bytes)
{
    uint64_t wanted =
        MIN(align_up(used_in(&serial->heap, OLD) + bytes, SPACE_ALIGNMENT), serial->most.old);
    commit(serial, (struct division){MAX(wanted, serial->committed.old), serial->committed.young});
}

/* After a full collection. What promotion has just added goes back at once, if it is not needed. */
static uint64_t next_old_size(struct serial *serial)
{
    uint64_t used = used_in(&serial->heap, OLD), size = serial->committed.old;
    uint64_t least = MAX(used * 100 / (100 - LEAST_FREE_PERCENT), serial->least.old);
    uint64_t most = MAX(used * 100 / (100 - MOST_FREE_PERCENT), serial->least.old);
    uint64_t percent = serial->shrinking_percent;
    serial->shrinking_percent = size > most ? CLAMP(4 * percent, FIRST_SHRINKING_PERCENT, 100) : 0;
    if (size < least)
        return least - size < LEAST_RESIZING_BYTES
                   ? size
                   : MIN(align_up(least, SPACE_ALIGNMENT), serial->most.old);
    uint64_t excess = MAX((size - MIN(most, size)) / 100 * percent,
                          size - CLAMP(serial->earlier_old, least, size));
    return excess < LEAST_RESIZING_BYTES ? size : size - (excess & -SPACE_ALIGNMENT);
}

static void resize_generations(struct serial *serial)
{
    const struct generations *heap = &serial->heap;
    struct division sizes = {next_old_size(serial), serial->committed.young};
    uint64_t young = align_up(sizes.old / serial->tuning.new_ratio + 1, SPACE_ALIGNMENT);
    young = CLAMP(young, serial->least.young, serial->most.young);
    if (!used_in(heap, FROM) && !used_in(heap, TO) && (young > sizes.young || !used_in(heap, EDEN)))
        sizes.young = young;
    commit(serial, sizes);
}

INLINE address copy(struct tracer tracer, address object)
{
    return copy_young(tracer, object, false);
}

INLINE void copy_target(struct tracer tracer, address field)
{
    visit_and_card(tracer, field, copy);
}

/* Returns the object's extent. */
INLINE uint64_t scan_survivor(struct tracer tracer, address object)
{
    struct collector *collector = tracer.collector;
    uint64_t header = load64(tracer.arena, object);
    const struct shape *shape = shape_in(collector, header);
    if (shape->run_count)
        scan_part(tracer, shape, object + collector->manager.payload_offset, 0, UINT64_MAX / 2,
                  copy_target);
    return extent_of(collector, header);
}

/* Breadth first, as in Cheney's algorithm: the copies are their own queue. Only what a failed
 * promotion has left in place is on the stack. */
static OUT_OF_LINE void follow_copies(struct collector *collector)
{
    struct serial *serial = (struct serial *)collector;
    struct tracer tracer = tracer_of(collector);
    const struct bump_range *to = serial->heap.slider.ranges[TO], *old = old_range(&serial->heap);
    do {
        while (!is_empty(&collector->gray))
            scan_survivor(tracer, pop(tracer.arena, &collector->gray));
        while (serial->unscanned_copy < to->cursor)
            serial->unscanned_copy += scan_survivor(tracer, serial->unscanned_copy);
        while (serial->unscanned_promotion < old->cursor)
            serial->unscanned_promotion += scan_survivor(tracer, serial->unscanned_promotion);
    } while (serial->unscanned_copy < to->cursor || !is_empty(&collector->gray));
}

static OUT_OF_LINE void scan_card(struct collector *collector, address start)
{
    visit_old_card(collector, start, copy_target);
}

static void trace_young_objects(struct serial *serial)
{
    struct generations *heap = &serial->heap;
    struct collector *collector = &heap->collector;
    struct tracer tracer = tracer_of(collector);
    struct mutator *mutator = collector->manager.mutator;
    address old_end = old_range(heap)->cursor;
    serial->unscanned_copy = heap->slider.ranges[TO]->cursor;
    serial->unscanned_promotion = old_end;
    const uint32_t *slots;
    size_t roots = mutator->find_roots(mutator, &slots);
    count_many(tracer.arena, ROOT, roots);
    for (size_t index = 0; index < roots; index++)
        copy(tracer, reference_to(&collector->manager, slots[index]));

    scan_dirty_cards(collector, &heap->cards, old_range(heap)->region.base, old_end, scan_card);
    follow_copies(collector);
    trace_soft_referents(tracer, copy, follow_copies);
    mutator->charge_vm_work(mutator, false);
}

static void sample_promotion(struct serial *serial, uint64_t bytes)
{
    add_sample(&serial->promoted, (double)bytes, LEAST_WEIGHT_PERCENT, true);
}

static bool is_young_collection_safe(const struct serial *serial)
{
    const struct generations *heap = &serial->heap;
    uint64_t room = room_in(heap, OLD) + serial->most.old - serial->committed.old;
    uint64_t most_bytes = used_in(heap, EDEN) + used_in(heap, FROM);
    return !used_in(heap, TO) && (double)room >= MIN(padded(&serial->promoted), (double)most_bytes);
}

static void collect_young(struct collector *collector)
{
    struct serial *serial = (struct serial *)collector;
    struct generations *heap = &serial->heap;
    address old_end = old_range(heap)->cursor;
    heap->slider.capacities[OLD] = serial->most.old;
    start_scavenge(heap);
    trace_young_objects(serial);
    sample_promotion(serial, finish_scavenge(heap, old_end));
    swap_survivor_spaces(heap);
    expand_old(serial, 0);
    uint64_t wanted = heap->slider.capacities[TO] * serial->tuning.target_percent / 100;
    heap->tenuring_age = age_to_tenure(heap->bytes_by_age, wanted, serial->tuning.oldest_age);
}

static void collect_all(struct collector *collector)
{
    struct serial *serial = (struct serial *)collector;
    struct sliding_space *slider = &serial->heap.slider;
    bool is_thorough = collector->is_cramped || !has_begun(collector) ||
                       ++serial->full_collections % COMPACT_FULLY_EVERY == 0;
    slider->gap_allowance = is_thorough ? 0 : slider->capacities[OLD] * GAP_PERCENT / 100;
    collector->manager.mutator->charge_vm_work(collector->manager.mutator, true);
    prepare_all(collector);
    trace(collector);
    compact_generations(&serial->heap);
    if (serial->least.old < serial->most.old)
        resize_generations(serial);
    serial->young_is_futile = !is_young_collection_safe(serial) && used_in(&serial->heap, EDEN);
}

static address take_anywhere(struct serial *serial, uint64_t bytes, const struct shape *shape)
{
    address object = take(&serial->heap, EDEN, bytes);
    if (!object && serial->young_is_futile)
        object = take(&serial->heap, FROM, bytes);
    return object ? object : take_old(&serial->heap, bytes, shape);
}

/* Only after a collection does the old generation grow for a new object. */
static address take_or_expand(struct serial *serial, uint64_t bytes, const struct shape *shape)
{
    address object = take_anywhere(serial, bytes, shape);
    if (!object)
        expand_old(serial, bytes);
    return object ? object : take_old(&serial->heap, bytes, shape);
}

static void collect_fully(struct serial *serial, bool is_last_resort)
{
    struct collector *collector = &serial->heap.collector;
    collector->is_cramped = is_last_resort;
    if (is_last_resort)
        give_up_soft_referents(collector);
    collect(collector, true);
    if (collector->pool.limit * PAGE_BYTES != serial->committed.old + serial->committed.young)
        divide_heap(serial, used_in(&serial->heap, OLD));
}

static OUT_OF_LINE address make_room(struct generations *heap, uint64_t bytes,
                                     const struct shape *shape)
{
    struct serial *serial = (struct serial *)heap;
    struct collector *collector = &heap->collector;
    address object;
    if ((bytes > heap->slider.capacities[EDEN] || serial->young_is_futile) &&
        (object = take_anywhere(serial, bytes, shape)))
        return object;

    bool tries_young = !serial->young_is_futile && !is_warming_up(collector);
    serial->earlier_old = serial->committed.old;
    if (tries_young && is_young_collection_safe(serial))
        collect(collector, false);
    else if (tries_young)
        sample_promotion(serial, 0);
    if (heap->promotion_failed || bytes > room_in(heap, EDEN) ||
        room_in(heap, OLD) < LEAST_OLD_ROOM || serial->committed.old > serial->earlier_old)
        collect_fully(serial, false);
    if ((object = take_or_expand(serial, bytes, shape)) && !is_warming_up(collector))
        return object;
    if (!object)
        collect_fully(serial, true);
    while (!object && !(object = take_or_expand(serial, bytes, shape))) {
        if (give_up_soft_referents(collector)) { /* the heap has grown all that it may */
            collect_fully(serial, true);
            continue;
        }
        grow_or_give_up(collector);
        divide_heap(serial, used_in(heap, OLD));
    }
    while (is_warming_up(collector) && room_in(heap, OLD) < used_in(heap, OLD)) {
        grow_or_give_up(collector);
        divide_heap(serial, 0);
    }
    return object;
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    return allocate_in_eden(manager, shape, identity, make_room);
}

static bool overflows(const struct generations *heap)
{
    return used_in(heap, TO) || used_in(heap, OLD) > heap->slider.capacities[OLD];
}

static void begin(struct manager *manager)
{
    struct serial *serial = (struct serial *)manager;
    struct collector *collector = &serial->heap.collector;
    collector->pool.limit = collector->sizing.most_pages;
    divide_heap(serial, 0);
    collector_begin(manager);
    if (overflows(&serial->heap) && collector->references.has_kept) {
        collector->references.must_clear = true;
        collector_begin(manager);
    }
    if (overflows(&serial->heap))
        arena_exhausted(manager->arena);
    if (collector->sizing.rule != SIZING_FIXED)
        divide_heap(serial, used_in(&serial->heap, OLD));
    start_small(serial);
}

static struct tuning read_tuning(struct choices choices)
{
    return (struct tuning){option_value(choices, "xms", 0),
                           option_value(choices, "nursery", 0),
                           option_value(choices, "new-ratio", USUAL_NEW_RATIO),
                           option_value(choices, "survivor-ratio", USUAL_SURVIVOR_RATIO),
                           option_value(choices, "tenuring", OLDEST_AGE),
                           option_value(choices, "target-survivor", USUAL_TARGET_PERCENT)};
}

static const char *find_conflict(struct choices choices)
{
    struct tuning tuning = read_tuning(choices);
    if (tuning.initial_bytes && chosen_sizing(choices) != SIZING_FIXED)
        return "xms and sizing both set the heap's size; give one";
    if (tuning.young_bytes && tuning.new_ratio != USUAL_NEW_RATIO)
        return "nursery and new-ratio both set the young spaces' size; give one";
    if (tuning.young_bytes % SPACE_ALIGNMENT)
        return "HotSpot's spaces are multiples of 64K, so nursery must be one";
    if (tuning.young_bytes && tuning.young_bytes / (tuning.survivor_ratio + 2) < SPACE_ALIGNMENT)
        return "a survivor space would be under 64K; raise nursery, or lower survivor-ratio";
    if (tuning.oldest_age <= 1 && tuning.target_percent != USUAL_TARGET_PERCENT)
        return "target-survivor picks an age from 1 up to tenuring, so it needs tenuring=2 or more";
    return NULL;
}

static void start(struct collector *collector, const struct manager_setup *setup)
{
    struct serial *serial = (struct serial *)collector;
    start_generations(&serial->heap);
    collector->manager.begin = begin;
    serial->tuning = read_tuning(choices_of(setup->type));
    serial->heap.tenuring_age = serial->tuning.oldest_age;
    divide_heap(serial, 0);
    if (has_begun(collector))
        start_small(serial);
}

/* Its trigger is make_room, which also picks the range that a request goes to. */
static const struct plan plan = {
    .bytes = sizeof(struct serial),
    GENERATIONS_PLAN,
    .allocate = allocate,
    .collect_all = collect_all,
    .collect_young = collect_young,
    .start = start,
    .conflict = find_conflict,
};

#define OPTIONS(X)                                                                                 \
    XMS_OPTION(X)                                                                                  \
    YOUNG_SIZE_OPTIONS(X)                                                                          \
    X(USUAL_SURVIVOR_RATIO, "survivor-ratio", .least = 1, .most = 1000)                            \
    X(OLDEST_AGE, "tenuring", .most = OLDEST_AGE)                                                  \
    X(USUAL_TARGET_PERCENT, "target-survivor", .most = 100)                                        \
    SOFT_OPTION(X, KEEP_SOFT)

DEFINE_COLLECTOR(serial, OPTIONS, .name = "serial", .rank = 220,
                 .summary = "a model of HotSpot's Serial collector; the heap is its -Xmx",
                 .operations = own_operations)
