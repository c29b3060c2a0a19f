/* G1's young and mixed collections. Each copies the live objects out of the young regions and some
 * old ones, from the roots and the cards that may point there. It also frees a humongous object
 * with no pointers, if it finds none to it.
 *
 * An object that finds no room stays, and its region becomes an old one. */
#include "collectors/hotspot/g1.h"
#include "collectors/hotspot/tenuring.h"

enum {
    SURVIVOR_RATIO = 8,
    TARGET_SURVIVOR_PERCENT = 50,
    MOST_MIXED_PERCENT = 10,       /* of the heap's regions, in one pause */
    MOST_CARDS_TO_HUMONGOUS = 8,   /* with more, it is taken to be alive */
    CHUNK_BYTES = 128 * CARD_BYTES /* the cards that one task scans */
};

static OUT_OF_LINE struct g1_region *take_for_copies(struct g1 *g1, enum g1_kind kind)
{
    bool may_take = kind == OLD_REGION || g1->most_survivors;
    struct g1_region *region = may_take ? take_region(g1, kind, true) : NULL;
    if (kind == SURVIVOR_REGION && region)
        g1->most_survivors--;
    else if (kind == SURVIVOR_REGION)
        g1->tenuring_age = 0;
    return region;
}

INLINE address take_copy(struct g1 *g1, enum g1_kind kind, uint64_t bytes,
                         const struct shape *shape)
{
    struct g1_region *region = g1->filling[kind];
    if (unlikely(!region || region->top + bytes > region->bottom + g1_region_bytes(g1)) &&
        !(region = take_for_copies(g1, kind)))
        return 0;
    add_object(&region->objects, shape);
    region->top += bytes;
    return region->top - bytes;
}

INLINE address copy_chosen(struct tracer tracer, struct g1_region *region, address object)
{
    struct g1 *g1 = (struct g1 *)tracer.collector;
    count_one(tracer.arena, FORWARD_TEST);
    uint64_t header = load64(tracer.arena, object);
    if (header & FORWARDED)
        return header - FORWARDED;
    if (unlikely(header & STAYS))
        return object;

    const struct shape *shape = shape_in(tracer.collector, header);
    uint64_t bytes = object_bytes(tracer.collector, shape), age = (header & AGE_MASK) / AGE_UNIT;
    bool stays_young = is_young_region(region) && age < g1->tenuring_age;
    address copy = stays_young ? take_copy(g1, SURVIVOR_REGION, bytes, shape) : 0;
    if (copy) {
        g1->bytes_by_age[age + 1] += bytes;
        header += AGE_UNIT;
    } else if ((copy = take_copy(g1, OLD_REGION, bytes, shape))) {
        note_start(tracer.arena, g1->starts, copy, bytes);
        g1->pause.promoted_bytes += bytes;
    } else {
        region->has_failed = g1->pause.has_failed = true;
        store64(tracer.arena, object, header | STAYS);
        return survive(tracer, object, shape->run_count).object;
    }
    region->surviving_bytes += bytes;
    move_object(tracer, object, header, copy);
    store64(tracer.arena, copy, header);
    return survive(tracer, copy, shape->run_count).object;
}

INLINE address evacuate_root(struct tracer tracer, address object)
{
    struct g1 *g1 = (struct g1 *)tracer.collector;
    struct g1_region *region = region_of(g1, object);
    region->is_reached = true;
    if (region->is_chosen)
        return copy_chosen(tracer, region, object);
    if (g1->starts_marking)
        shade(tracer, &g1->shaded, object);
    return object;
}

/* A field that will be old, and points to a tracked region, has its card dirtied after the pause.
 */
INLINE void evacuate_target(struct tracer tracer, address field)
{
    struct g1 *g1 = (struct g1 *)tracer.collector;
    address object = load_reference(tracer.arena, field);
    if (!object)
        return;
    count_one(tracer.arena, REGION_FIELD);
    struct g1_region *target = region_of(g1, object), *source = region_of(g1, field);
    if (target->is_chosen) {
        object = copy_chosen(tracer, target, object);
        store_reference(tracer.arena, field, object);
        target = region_of(g1, object);
    }
    target->is_reached = true;
    if (!target->is_tracked || target == source ||
        (source->kind == SURVIVOR_REGION && !source->is_chosen))
        return;
    struct bump_range *later = &g1->later_cards;
    address card = field & -(uint64_t)CARD_BYTES;
    if (is_empty(later) || load64(tracer.arena, later->cursor - WORD_BYTES) != card)
        push(tracer.arena, later, card);
}

static OUT_OF_LINE void scan_card(struct collector *collector, address card)
{
    visit_card(tracer_of(collector), card, region_of((struct g1 *)collector, card)->scan_top,
               evacuate_target);
}

static uint64_t start_task(struct collector *collector)
{
    struct g1 *g1 = (struct g1 *)collector;
    uint64_t effort = visit_next_root(tracer_of(collector), &g1->roots, evacuate_root);
    while (!effort && g1->next_cards < g1->pages.base + g1->window * g1_region_bytes(g1)) {
        address start = g1->next_cards;
        const struct g1_region *region = region_of(g1, start);
        address end = region->has_dirty_cards ? MIN(start + CHUNK_BYTES, region->scan_top) : start;
        g1->next_cards =
            start < end && end < region->scan_top ? end : region->bottom + g1_region_bytes(g1);
        effort = scan_dirty_cards(collector, &g1->cards, start, end, scan_card) * CARD_BYTES;
        g1->pause.card_bytes += effort;
    }
    return effort;
}

static uint64_t follow_copies(struct collector *collector, uint64_t allowed)
{
    return follow_gray(tracer_of(collector), allowed, evacuate_target);
}

static uint64_t live_bytes_of(const struct g1_region *region)
{
    return region->top - region->bottom - region->dead_bytes;
}

static void choose_old_regions(struct g1 *g1)
{
    double seconds = seconds_for_old(&g1->policy, &g1->counts);
    uint64_t most = divide_up(g1->counts.committed * MOST_MIXED_PERCENT, 100);
    for (uint64_t count = 0; g1->candidates.count; count++) {
        struct g1_region *region = g1->candidates.items[g1->candidates.count - 1];
        seconds -= seconds_to_evacuate(&g1->policy, work_to_evacuate(region));
        if (count >= g1->least_mixed && (count >= most || seconds <= 0))
            return;
        region->is_chosen = true;
        g1->candidates.count--;
    }
}

static void choose_tenuring(struct g1 *g1)
{
    g1->most_survivors = divide_up(g1->policy.young_target, SURVIVOR_RATIO);
    uint64_t wanted = g1->most_survivors * g1_region_bytes(g1) * TARGET_SURVIVOR_PERCENT / 100;
    g1->tenuring_age = age_to_tenure(g1->bytes_by_age, wanted, g1->policy.flags.oldest_age);
    memset(g1->bytes_by_age, 0, sizeof g1->bytes_by_age);
}

/* Refinement learns to leave as many cards as a pause has time for, which a replay takes for
 * granted. */
static void gather_cards(struct g1 *g1)
{
    struct arena *arena = g1->collector.manager.arena;
    FOR_EACH_REGION (g1, region) {
        count_one(arena, REGION_SURVEY);
        region->is_chosen |= is_young_region(region);
        region->scan_top = region->is_chosen ? region->bottom : region->top;
        region->is_reached = !region->is_tracked ||
                             region->remembered.count > MOST_CARDS_TO_HUMONGOUS ||
                             (g1->phase == REBUILDING && region->walk_top > region->bottom);
    }
    FOR_EACH_REGION (g1, region)
        if (region->is_chosen || (starts_humongous(region) && !region->is_reached))
            merge_cards(g1, region);
    if (bump_used_bytes(&g1->dirty_cards) / WORD_BYTES > g1->tolerated_cards)
        g1->tolerated_cards += g1->tolerated_cards / 10;
    while (!is_empty(&g1->dirty_cards))
        region_of(g1, pop(arena, &g1->dirty_cards))->has_dirty_cards = true;
}

static void learn_survival(struct g1 *g1, enum g1_kind kind, uint64_t count, survival_rates *rates)
{
    g_autofree double *shares = g_new0(double, count);
    FOR_EACH_REGION (g1, region)
        if (region->is_chosen && region->kind == kind)
            shares[count - 1 - region->order] =
                (double)region->surviving_bytes / (double)g1_region_bytes(g1);
    observe_survival(&g1->policy, rates, shares, count,
                     !g1->pause.is_mixed && (g1->phase == NOT_MARKING || g1->phase == CLEARING));
}

/* Leaves only the objects that stayed. If marking starts, all are its roots. */
static void keep_failed_region(struct g1 *g1, struct g1_region *region)
{
    struct collector *collector = &g1->collector;
    struct arena *arena = collector->manager.arena;
    *region = (struct g1_region){region->bottom,
                                 region->top,
                                 region->kind,
                                 .mark_top = region->bottom,
                                 .judged_top = region->bottom,
                                 .walk_top = region->bottom};
    change_kind(g1, region, OLD_REGION);
    set_cards(g1, region, CLEAN_CARD);
    for (address at = region->bottom, bytes; at < region->top; at += bytes) {
        count_one(arena, SLIDE_DEAD);
        uint64_t header = load64(arena, at);
        bytes =
            extent_of(collector, header & FORWARDED ? load64(arena, header - FORWARDED) : header);
        bool stays = (header & (FORWARDED | FILLER | STAYS)) == STAYS;
        store64(arena, at, stays ? header - STAYS : bytes | FILLER);
        note_start(arena, g1->starts, at, bytes);
        if (stays)
            add_object(&region->objects, shape_in(collector, header));
    }
    g1->pause.promoted_bytes += g1_region_bytes(g1);
}

static void release_regions(struct g1 *g1, uint64_t earlier_survivors)
{
    struct arena *arena = g1->collector.manager.arena;
    FOR_EACH_REGION (g1, region) {
        g1->pause.copied_bytes += region->surviving_bytes;
        region->has_dirty_cards = false;
        if (region->has_failed) {
            keep_failed_region(g1, region);
        } else if (region->is_chosen || (starts_humongous(region) && !region->is_reached)) {
            free_region(g1, region);
        } else if (region->kind == SURVIVOR_REGION) {
            region->order -= earlier_survivors;
            g1->collector.young_bytes += region->objects.bytes;
        }
    }
    g1->filling[SURVIVOR_REGION] = NULL;
    while (!is_empty(&g1->later_cards))
        queue_card(arena, g1, pop(arena, &g1->later_cards));
    bump_clear(&g1->later_cards);
    bump_cut(&g1->dirty_cards, g1->dirty_cards.cursor);
}

void plan_next_pause(struct g1 *g1)
{
    struct g1_policy *policy = &g1->policy;
    policy->surviving_bytes = policy->old_copy_bytes = 0;
    FOR_EACH_REGION (g1, region)
        if (region->kind == SURVIVOR_REGION)
            policy->surviving_bytes +=
                (uint64_t)((double)live_bytes_of(region) *
                           expected_survival(policy, &policy->survivor_survival,
                                             g1->counts.survivor - 1 - region->order));
    for (uint64_t index = 0; index < MIN(g1->least_mixed, g1->candidates.count); index++)
        policy->old_copy_bytes +=
            live_bytes_of(g1->candidates.items[g1->candidates.count - 1 - index]);
    choose_young_target(policy, &g1->counts, g1->is_mixed_next);
}

/* A soft reference that is old may hold an object in an old region that the pause takes. */
static void copy_live_objects(struct g1 *g1)
{
    struct collector *collector = &g1->collector;
    collector->references.is_young = !g1->pause.is_mixed && !g1->starts_marking;
    g1->roots = find_root_tasks(collector);
    g1->next_cards = g1->pages.base;
    double seconds =
        work_on(&g1->crew, &(struct job){start_task, follow_copies}, UINT64_MAX).seconds;
    g1->pause.evacuating_seconds = g1->chance ? 0 : seconds;
    collector->references.is_young = true;
    do_vm_work(&g1->crew, false,
               4); /* to prepare, for weak tables, to sum up, and to list regions */
}

void evacuate_regions(struct collector *collector)
{
    struct g1 *g1 = (struct g1 *)collector;
    struct clocks start = g1_clocks(g1);
    uint64_t earlier_survivors = g1->counts.survivor;
    g1->pause = (struct pause_record){start.elapsed, .eden_regions = g1->counts.eden,
                                      .is_mixed = g1->is_mixed_next};
    g1->starts_marking = g1->wants_marking && g1->phase == NOT_MARKING && !g1->candidates.count;
    collector->kind = g1->pause.is_mixed   ? "mixed"
                      : g1->starts_marking ? "start-marking"
                                           : "nursery";
    if (g1->pause.is_mixed && g1->marking_began > 0) {
        add_observation(&g1->policy.marking_seconds,
                        start.elapsed - start.paused - g1->marking_began);
        g1->marking_began = 0;
    }
    retire_eden(g1);
    choose_tenuring(g1);
    if (g1->pause.is_mixed)
        choose_old_regions(g1);
    if (g1->starts_marking)
        prepare_marking(g1);
    start_divided_work(&g1->crew);
    gather_cards(g1);
    end_divided_work(&g1->crew, g1->counts.eden + g1->counts.survivor);
    copy_live_objects(g1);

    learn_survival(g1, EDEN_REGION, g1->pause.eden_regions, &g1->policy.eden_survival);
    learn_survival(g1, SURVIVOR_REGION, earlier_survivors, &g1->policy.survivor_survival);
    start_divided_work(&g1->crew);
    release_regions(g1, earlier_survivors);
    end_divided_work(&g1->crew, g1->pause.eden_regions + earlier_survivors);
    collector->survivors = count_objects(g1);
    bump_resize(&collector->gray, 1);

    g1->pause.end = g1_clocks(g1).elapsed;
    commit_regions(g1, heap_after_evacuation(&g1->policy, &g1->counts));
    learn_from_pause(&g1->policy, &g1->counts, &g1->pause);
    g1->is_mixed_next = g1->candidates.count;
    if (g1->starts_marking)
        start_marking(g1);
    else
        g1->wants_marking |= should_start_marking(g1, 0);
    plan_next_pause(g1);
}
