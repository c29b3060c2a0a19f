/* A model of HotSpot's Serial collector, as of OpenJDK 17 with -Xms = -Xmx.
 *
 * Objects of any size are born in eden. A young collection copies the survivors to the empty
 * survivor space, or promotes them once they are old enough or do not fit. It is skipped for a full
 * one if the old space is unlikely to hold what would be promoted. A full collection slides
 * everything into the old space, and what does not fit there into eden. The heap's size counts the
 * spaces alone, as -Xmx does.
 *
 * Between collections every field of the old space that points to a young object is on a dirty
 * card.
 *
 * Soft references are cleared only as a last resort. Each pause includes the VM's work on its own
 * roots and tables, as the trace has measured it.
 *
 * Left out: thread-local buffers and their waste; the ageing of soft references; the
 * unloading of classes and code. */
#include "collectors/barriers/cards.h"
#include "collectors/plan.h"
#include "collectors/spaces/sliding.h"

#define OPERATIONS(X)                                                                              \
    X(SERIAL_ALLOCATE)                                                                             \
    X(SERIAL_COPY) /* extra, for ages and promotion */

DEFINE_OPERATIONS(OPERATIONS)

enum {
    USUAL_NEW_RATIO = 2,
    USUAL_SURVIVOR_RATIO = 8,
    SPACE_ALIGNMENT = 64 << 10,
    USUAL_TARGET_PERCENT = 50,
    GAP_PERCENT = 5, /* of the old space, that a full collection may leave as gaps */
    COMPACT_FULLY_EVERY = 4,
    LEAST_OLD_ROOM = 10000,
    LEAST_WEIGHT_PERCENT = 10, /* of the latest promotion in its mean */
    DEVIATIONS = 3,
    CHUNK_PAGES = 8
};

enum { LARGE, GENERATIONS };               /* the plan's spaces */
enum { OLD, EDEN, FROM, TO, RANGE_COUNT }; /* the ranges of the second; the last two swap */

/* The options, each of which is a flag of HotSpot's. */
struct tuning {
    uint64_t young_bytes;    /* -Xmn; 0 to follow the new ratio */
    uint64_t new_ratio;      /* NewRatio: the old space over the young ones */
    uint64_t survivor_ratio; /* SurvivorRatio: eden over one survivor space */
    uint64_t oldest_age;     /* MaxTenuringThreshold */
    uint64_t
        target_percent; /* TargetSurvivorRatio: how full tenuring aims to leave a survivor space */
};

struct serial {
    struct collector collector;
    struct large_space large; /* stays empty, since objects of any size go in the generations */
    struct sliding_space slider;
    struct card_table cards;
    struct tuning tuning;
    struct amount old;                           /* the objects in the old space */
    address unscanned_copy, unscanned_promotion; /* the first, in a young collection */
    uint64_t tenuring_age;
    uint64_t bytes_by_age[OLDEST_AGE + 1];
    double promoted_mean, promoted_deviation;
    uint64_t young_collections, full_collections;
    bool promotion_failed; /* in the young collection under way */
    bool young_is_futile;  /* the next collection is full; until then, allocate in any space */
};

INLINE struct bump_range *old_range(struct collector *collector)
{
    return &((struct serial *)collector)->slider.storage[OLD];
}

INLINE uint64_t room_in(const struct serial *serial, unsigned space)
{
    uint64_t used = bump_used_bytes(serial->slider.ranges[space]);
    return MAX(serial->slider.capacities[space], used) - used;
}

/* Takes bytes from one of the ranges, or returns 0 if that would pass its capacity. */
INLINE address take(struct serial *serial, unsigned index, uint64_t bytes)
{
    struct bump_range *space = serial->slider.ranges[index];
    if (unlikely(!bump_has_room(space, bytes))) {
        if (bytes > room_in(serial, index))
            return 0;
        bump_resize(space, MIN(pages_for(bump_used_bytes(space) + bytes) + CHUNK_PAGES,
                               serial->slider.capacities[index] / PAGE_BYTES));
    }
    return bump_take(space, bytes);
}

INLINE address take_old(struct serial *serial, uint64_t bytes, const struct shape *shape)
{
    address object = take(serial, OLD, bytes);
    if (object) {
        note_start(serial->collector.manager.arena, &serial->slider, object, bytes);
        serial->old.objects++;
        serial->old.bytes += SIMULATED ? shape->bytes : 0;
    }
    return object;
}

/* Sets the ranges' capacities from the heap's limit. The young ones shrink if need be to leave the
 * old space `least_old` bytes, and are not used during the warm-up. */
static void divide_heap(struct serial *serial, uint64_t least_old)
{
    const struct collector *collector = &serial->collector;
    uint64_t heap = collector->pool.limit * PAGE_BYTES;
    const struct tuning *tuning = &serial->tuning;
    uint64_t wanted = tuning->young_bytes ? tuning->young_bytes : heap / (tuning->new_ratio + 1);
    uint64_t young =
        MIN(wanted, heap - MIN(MAX(least_old, SPACE_ALIGNMENT), heap)) & -SPACE_ALIGNMENT;
    young = is_warming_up(collector) ? 0 : young;
    uint64_t survivor = young / (tuning->survivor_ratio + 2) & -SPACE_ALIGNMENT;
    uint64_t *capacities = serial->slider.capacities;
    capacities[OLD] = heap - young;
    capacities[EDEN] = young - 2 * survivor;
    capacities[FROM] = capacities[TO] = survivor;
}

INLINE address copy_young(struct tracer tracer, address object)
{
    struct serial *serial = (struct serial *)tracer.collector;
    if (!condemner_of(tracer, object))
        return object;
    count_one(tracer.arena, FORWARD_TEST);
    uint64_t header = load64(tracer.arena, object);
    if (header & FORWARDED)
        return header - FORWARDED;
    if (unlikely(header & STAYS))
        return object;

    count_one(tracer.arena, SERIAL_COPY);
    const struct shape *shape = shape_in(tracer.collector, header);
    uint64_t bytes = object_bytes(tracer.collector, shape);
    uint64_t age = (header & AGE_MASK) / AGE_UNIT;
    address copy = age < serial->tenuring_age ? take(serial, TO, bytes) : 0;
    if (copy) {
        serial->bytes_by_age[age + 1] += bytes;
        header += AGE_UNIT;
    } else if (!(copy = take_old(serial, bytes, shape))) {
        serial->promotion_failed = true;
        store64(tracer.arena, object, header | STAYS);
        return survive(tracer, object, shape->run_count).object;
    }
    move_object(tracer, object, header, copy);
    store64(tracer.arena, copy, header);
    return survive(tracer, copy, 0).object;
}

/* Copies the field's target if it is young, and dirties the card of an old field that still points
 * to a young object. The young spaces lie above the old one. */
INLINE void visit_and_card(struct tracer tracer, address field)
{
    address young = ((struct serial *)tracer.collector)->slider.storage[EDEN].region.base;
    address object = load_reference(tracer.arena, field);
    if (object < young)
        return;
    address moved = copy_young(tracer, object);
    store_reference(tracer.arena, field, moved);
    if (field < young && moved >= young)
        dirty_card(tracer.arena, &((struct serial *)tracer.collector)->cards, field);
}

/* Returns the object's extent. */
INLINE uint64_t scan_survivor(struct tracer tracer, address object)
{
    struct collector *collector = tracer.collector;
    uint64_t header = load64(tracer.arena, object);
    const struct shape *shape = shape_in(collector, header);
    if (shape->run_count)
        scan_part(tracer, shape, object + collector->manager.payload_offset, 0, UINT64_MAX / 2,
                  visit_and_card);
    return extent_of(collector, header);
}

/* Breadth first, as in Cheney's algorithm: the copies are their own queue. Only what a failed
 * promotion has left in place is on the stack. */
static OUT_OF_LINE void follow_copies(struct collector *collector)
{
    struct serial *serial = (struct serial *)collector;
    struct tracer tracer = tracer_of(collector);
    const struct bump_range *to = serial->slider.ranges[TO], *old = old_range(collector);
    do {
        while (!is_empty(&collector->gray))
            scan_survivor(tracer, pop(tracer.arena, &collector->gray));
        while (serial->unscanned_copy < to->cursor)
            serial->unscanned_copy += scan_survivor(tracer, serial->unscanned_copy);
        while (serial->unscanned_promotion < old->cursor)
            serial->unscanned_promotion += scan_survivor(tracer, serial->unscanned_promotion);
    } while (serial->unscanned_copy < to->cursor || !is_empty(&collector->gray));
}

/* Objects promoted onto the card during this collection are scanned again, which does no harm. */
static OUT_OF_LINE void scan_card(struct collector *collector, address start)
{
    struct serial *serial = (struct serial *)collector;
    struct tracer tracer = tracer_of(collector);
    address end = MIN(start + CARD_BYTES, old_range(collector)->cursor);
    address at =
        start - (uint64_t)load32(tracer.arena, start_entry(&serial->slider, start)) * WORD_BYTES;
    for (uint64_t header; at < end; at += extent_of(collector, header)) {
        header = load64(tracer.arena, at);
        address payload = at + collector->manager.payload_offset;
        if (!(header & FILLER) && payload < end)
            scan_part(tracer, shape_in(collector, header), payload, MAX(start, payload) - payload,
                      end - payload, visit_and_card);
    }
}

static void trace_young_objects(struct serial *serial)
{
    struct collector *collector = &serial->collector;
    struct tracer tracer = tracer_of(collector);
    struct mutator *mutator = collector->manager.mutator;
    address old_end = old_range(collector)->cursor;
    serial->unscanned_copy = serial->slider.ranges[TO]->cursor;
    serial->unscanned_promotion = old_end;
    const uint32_t *slots;
    size_t roots = mutator->find_roots(mutator, &slots);
    count_many(tracer.arena, ROOT, roots);
    for (size_t index = 0; index < roots; index++)
        copy_young(tracer, reference_to(&collector->manager, slots[index]));

    scan_dirty_cards(collector, &serial->cards, old_range(collector)->region.base, old_end,
                     scan_card);
    follow_copies(collector);
    trace_soft_referents(tracer, copy_young, follow_copies);
    mutator->charge_vm_work(mutator, false);
}

/* After a promotion has failed, turns the originals of what was copied into gaps. */
static void mend(struct collector *collector, const struct bump_range *space)
{
    struct arena *arena = collector->manager.arena;
    for (address at = space->region.base, bytes; at < space->cursor; at += bytes) {
        count_one(arena, SLIDE_DEAD);
        uint64_t header = load64(arena, at);
        bytes =
            extent_of(collector, header & FORWARDED ? load64(arena, header - FORWARDED) : header);
        if (header & FORWARDED)
            store64(arena, at, bytes | FILLER);
    }
}

static void choose_tenuring_age(struct serial *serial)
{
    uint64_t wanted = serial->slider.capacities[TO] * serial->tuning.target_percent / 100;
    uint64_t age = 1;
    for (uint64_t bytes = 0; age < OLDEST_AGE && (bytes += serial->bytes_by_age[age]) <= wanted;)
        age++;
    serial->tenuring_age = MIN(age, serial->tuning.oldest_age);
}

/* Adds the bytes that a young collection promoted to their mean, which is plain for the first ten
 * samples and then weights the latest most. */
static void sample_promotion(struct serial *serial, uint64_t bytes)
{
    serial->young_collections++;
    uint64_t percent = MAX(100 / serial->young_collections, LEAST_WEIGHT_PERCENT);
    double weight = (double)percent / 100;
    serial->promoted_mean += weight * ((double)bytes - serial->promoted_mean);
    if (bytes)
        serial->promoted_deviation +=
            weight * (fabs((double)bytes - serial->promoted_mean) - serial->promoted_deviation);
}

static bool is_young_collection_safe(const struct serial *serial)
{
    struct bump_range *const *spaces = serial->slider.ranges;
    double likely_bytes = serial->promoted_mean + DEVIATIONS * serial->promoted_deviation;
    uint64_t most_bytes = bump_used_bytes(spaces[EDEN]) + bump_used_bytes(spaces[FROM]);
    return is_empty(spaces[TO]) &&
           (double)room_in(serial, OLD) >= MIN(likely_bytes, (double)most_bytes);
}

static void collect_young(struct collector *collector)
{
    struct serial *serial = (struct serial *)collector;
    struct bump_range **spaces = serial->slider.ranges;
    uint64_t old_bytes = bump_used_bytes(spaces[OLD]);
    invariant(is_empty(spaces[TO]) && !serial->promotion_failed);
    collector->survivors = serial->old;
    memset(serial->bytes_by_age, 0, sizeof serial->bytes_by_age);
    condemn(&serial->slider.space, &spaces[EDEN]->region);
    condemn(&serial->slider.space, &spaces[FROM]->region);
    trace_young_objects(serial);
    collector->young_bytes = collector->survivors.bytes - serial->old.bytes;
    for (unsigned space = EDEN; space <= FROM; space++) {
        if (serial->promotion_failed)
            mend(collector, spaces[space]);
        else
            bump_clear(spaces[space]);
    }
    struct bump_range *filled = spaces[TO];
    spaces[TO] = spaces[FROM];
    spaces[FROM] = filled;
    choose_tenuring_age(serial);
    sample_promotion(serial, bump_used_bytes(spaces[OLD]) - old_bytes);
    finish_collection(collector);
}

static void collect_all(struct collector *collector)
{
    struct serial *serial = (struct serial *)collector;
    struct sliding_space *slider = &serial->slider;
    bool is_thorough = collector->is_cramped || !has_begun(collector) ||
                       ++serial->full_collections % COMPACT_FULLY_EVERY == 0;
    address old_end = old_range(collector)->cursor;
    slider->gap_allowance = is_thorough ? 0 : slider->capacities[OLD] * GAP_PERCENT / 100;
    collector->manager.mutator->charge_vm_work(collector->manager.mutator, true);
    prepare_all(collector);
    trace(collector);
    slide(slider, &serial->large);
    finish_collection(collector);
    serial->old = slider->in_first_range;
    fill_cards(collector->manager.arena, &serial->cards, old_range(collector)->region.base,
               MAX(old_end, old_range(collector)->cursor),
               collector->survivors.objects > serial->old.objects);
    serial->promotion_failed = false;
    serial->young_is_futile = !is_young_collection_safe(serial) && !is_empty(slider->ranges[EDEN]);
}

static address take_anywhere(struct serial *serial, uint64_t bytes, const struct shape *shape)
{
    address object = take(serial, EDEN, bytes);
    if (!object && serial->young_is_futile)
        object = take(serial, FROM, bytes);
    return object ? object : take_old(serial, bytes, shape);
}

static void collect_fully(struct serial *serial, bool is_last_resort)
{
    struct collector *collector = &serial->collector;
    uint64_t limit = collector->pool.limit;
    collector->is_cramped = is_last_resort;
    if (is_last_resort)
        give_up_soft_referents(collector);
    collect(collector, true);
    if (collector->pool.limit != limit)
        divide_heap(serial, bump_used_bytes(old_range(collector)));
}

static OUT_OF_LINE address make_room(struct serial *serial, uint64_t bytes,
                                     const struct shape *shape)
{
    struct collector *collector = &serial->collector;
    address object;
    if ((bytes > serial->slider.capacities[EDEN] || serial->young_is_futile) &&
        (object = take_anywhere(serial, bytes, shape)))
        return object;

    bool tries_young = !serial->young_is_futile && !is_warming_up(collector);
    if (tries_young && is_young_collection_safe(serial))
        collect(collector, false);
    else if (tries_young)
        sample_promotion(serial, 0);
    if (serial->promotion_failed || bytes > room_in(serial, EDEN) ||
        room_in(serial, OLD) < LEAST_OLD_ROOM)
        collect_fully(serial, false);
    if ((object = take_anywhere(serial, bytes, shape)) && !is_warming_up(collector))
        return object;
    if (!object)
        collect_fully(serial, true);
    while (!object && !(object = take_anywhere(serial, bytes, shape))) {
        if (give_up_soft_referents(collector)) { /* the heap has grown all that it may */
            collect_fully(serial, true);
            continue;
        }
        grow_or_give_up(collector);
        divide_heap(serial, bump_used_bytes(old_range(collector)));
    }
    while (is_warming_up(collector) &&
           room_in(serial, OLD) < bump_used_bytes(old_range(collector))) {
        grow_or_give_up(collector);
        divide_heap(serial, 0);
    }
    return object;
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    struct serial *serial = (struct serial *)manager;
    uint64_t bytes = object_bytes(&serial->collector, shape);
    count_one(manager->arena, SERIAL_ALLOCATE);
    address object = take(serial, EDEN, bytes);
    return initialise(manager->arena, likely(object) ? object : make_room(serial, bytes, shape),
                      bytes, shape, identity);
}

static bool overflows(struct serial *serial)
{
    return bump_used_bytes(serial->slider.ranges[TO]) ||
           bump_used_bytes(old_range(&serial->collector)) > serial->slider.capacities[OLD];
}

static void begin(struct manager *manager)
{
    struct serial *serial = (struct serial *)manager;
    struct collector *collector = &serial->collector;
    collector->pool.limit = collector->sizing.most_pages;
    divide_heap(serial, 0);
    collector_begin(manager);
    if (overflows(serial) && collector->references.has_kept) {
        collector->references.must_clear = true;
        collector_begin(manager);
    }
    if (overflows(serial))
        arena_exhausted(manager->arena);
    if (collector->sizing.rule != SIZING_FIXED)
        divide_heap(serial, bump_used_bytes(old_range(collector)));
}

static struct tuning read_tuning(struct choices choices)
{
    return (struct tuning){option_value(choices, "nursery", 0),
                           option_value(choices, "new-ratio", USUAL_NEW_RATIO),
                           option_value(choices, "survivor-ratio", USUAL_SURVIVOR_RATIO),
                           option_value(choices, "tenuring", OLDEST_AGE),
                           option_value(choices, "target-survivor", USUAL_TARGET_PERCENT)};
}

static const char *find_conflict(struct choices choices)
{
    struct tuning tuning = read_tuning(choices);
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
    sliding_lay_out(&serial->slider, RANGE_COUNT, true);
    collector->most_small_bytes = UINT64_MAX;
    collector->manager.begin = begin;
    collector->references.young_base = serial->slider.storage[EDEN].region.base;
    serial->tuning = read_tuning(choices_of(setup->type));
    serial->tenuring_age = serial->tuning.oldest_age;
    divide_heap(serial, 0);
}

/* Its trigger is make_room, which also picks the range that a request goes to. */
static const struct plan plan = {
    .bytes = sizeof(struct serial),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct serial, large)},
               [GENERATIONS] = {&sliding_kind, offsetof(struct serial, slider)}},
    .eden = GENERATIONS,
    .large = LARGE,
    .barrier = {&card_barrier, offsetof(struct serial, cards)},
    .allocate = allocate,
    .collect_all = collect_all,
    .collect_young = collect_young,
    .start = start,
    .conflict = find_conflict,
};

#define OPTIONS(X)                                                                                 \
    X(0, "nursery", .most = UINT64_C(1) << 40, .is_size = true)                                    \
    X(USUAL_NEW_RATIO, "new-ratio", .least = 1, .most = 1000)                                      \
    X(USUAL_SURVIVOR_RATIO, "survivor-ratio", .least = 1, .most = 1000)                            \
    X(OLDEST_AGE, "tenuring", .most = OLDEST_AGE)                                                  \
    X(USUAL_TARGET_PERCENT, "target-survivor", .most = 100)                                        \
    SOFT_OPTION(X, KEEP_SOFT)

DEFINE_COLLECTOR(serial, OPTIONS, .name = "serial", .rank = 220,
                 .summary = "a model of HotSpot's Serial collector; the heap is its -Xmx",
                 .operations = own_operations)
