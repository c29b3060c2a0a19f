/* G1's concurrent cycle. It marks what was reachable in the old regions at the pause that started
 * it; what that pause copied is among its roots. The *remark* pause ends that, and frees the
 * regions with nothing alive. A walk of the heap then builds remembered sets for the sparse ones,
 * and the *cleanup* pause ranks them for mixed collections.
 *
 * The markers work at allocations, for as long as the program has run since the last time. */
#include "collectors/hotspot/g1.h"

enum {
    WALK_BYTES = 8 << 10,   /* of one task */
    STEP_EFFORT = 64 << 10, /* between looks at the credit */
    MOST_LIVE_PERCENT = 85, /* of a region that is worth evacuating */
    TOLERATED_WASTE_PERCENT = 5,
    MIXED_COLLECTIONS = 8, /* at most, after one marking */
    MOST_RANDOM_STEPS = 3
};

bool should_start_marking(const struct g1 *g1, uint64_t requested_bytes)
{
    return g1->phase == NOT_MARKING && !g1->candidates.count &&
           is_time_to_mark(&g1->policy, &g1->counts, requested_bytes);
}

void prepare_marking(struct g1 *g1)
{
    FOR_EACH_REGION (g1, region) {
        region->mark_top = region->kind >= OLD_REGION ? region->top : region->bottom;
        region->marked_bytes = 0;
    }
}

static void enter_phase(struct g1 *g1, enum marking_phase phase)
{
    g1->phase = phase;
    g1->next_walked = g1->pages.base;
}

static void stop_marking(struct g1 *g1)
{
    dismiss(&g1->markers);
    bump_clear(&g1->shaded);
    FOR_EACH_REGION (g1, region)
        region->mark_top = region->bottom;
}

/* If the pause has freed enough for the humongous object that called for it, marking is undone. */
void start_marking(struct g1 *g1)
{
    struct clocks now = g1_clocks(g1);
    g1->wants_marking = false;
    g1->credit = 0;
    g1->marking_began = g1->program_seconds = now.elapsed - now.paused;
    if (g1->is_for_humongous && !should_start_marking(g1, 0)) {
        stop_marking(g1);
        enter_phase(g1, CLEARING);
        return;
    }
    FOR_EACH_REGION (g1, region)
        region->walk_top = region->top;
    enter_phase(g1, SCANNING_ROOT_REGIONS);
}

INLINE void shade_target(struct tracer tracer, address field)
{
    shade(tracer, &tracer.collector->gray, load_reference(tracer.arena, field));
}

/* Walks on for a task's length, through the part of each region below `walk_top`, and with
 * `skips_marked_part` above `mark_top`. Returns its effort, or 0 at the end of the heap. */
INLINE uint64_t walk_on(struct g1 *g1, bool skips_marked_part, field_visitor *visit)
{
    while (g1->next_walked < g1->pages.base + g1->window * g1_region_bytes(g1)) {
        const struct g1_region *region = region_of(g1, g1->next_walked);
        address start = MAX(g1->next_walked, skips_marked_part ? region->mark_top : 0);
        address end = MIN(start + WALK_BYTES, region->walk_top);
        if (start >= end) {
            g1->next_walked = region->bottom + g1_region_bytes(g1);
            continue;
        }
        /* A task may start within the last object that the one before it met. */
        bool goes_on = start == g1->next_walked && start > region->bottom;
        address first = region->first ? region->first->bottom : goes_on ? g1->next_object : start;
        g1->next_object = visit_between(tracer_of(&g1->collector), first, start, end, visit);
        g1->next_walked = end;
        return end - start;
    }
    return 0;
}

static uint64_t scan_root_region(struct collector *collector)
{
    return walk_on((struct g1 *)collector, true, shade_target);
}

static uint64_t rebuild_sets(struct collector *collector)
{
    return walk_on((struct g1 *)collector, false, remember_field);
}

static uint64_t take_shaded(struct collector *collector)
{
    struct bump_range *shaded = &((struct g1 *)collector)->shaded;
    if (is_empty(shaded))
        return 0;
    push(collector->manager.arena, &collector->gray, pop(collector->manager.arena, shaded));
    return 1;
}

static uint64_t follow_marks(struct collector *collector, uint64_t allowed)
{
    return follow_gray(tracer_of(collector), allowed, shade_target);
}

void clear_marks(struct g1 *g1, const struct g1_region *region)
{
    zero_words(g1->collector.manager.arena, bitmap_byte(g1, g1->marks, region->bottom),
               g1_region_bytes(g1) / WORD_BYTES / 8);
}

static uint64_t clear_next_region(struct collector *collector)
{
    struct g1 *g1 = (struct g1 *)collector;
    if (g1->next_walked >= g1->pages.base + g1->window * g1_region_bytes(g1))
        return 0;
    clear_marks(g1, region_of(g1, g1->next_walked));
    g1->next_walked += g1_region_bytes(g1);
    return g1_region_bytes(g1) / WORD_BYTES / 8;
}

static const struct job jobs[] = {[SCANNING_ROOT_REGIONS] = {scan_root_region},
                                  [MARKING] = {take_shaded, follow_marks},
                                  [REBUILDING] = {rebuild_sets},
                                  [CLEARING] = {clear_next_region}};

/* The program waits for this, though no log counts that as a pause. */
void finish_root_regions(struct g1 *g1)
{
    if (g1->phase != SCANNING_ROOT_REGIONS)
        return;
    g1->markers.is_concurrent = false;
    work_on(&g1->markers, &jobs[SCANNING_ROOT_REGIONS], UINT64_MAX);
    g1->markers.is_concurrent = true;
    enter_phase(g1, MARKING);
}

/* Makes a pause that copies nothing. Its work takes from `survivors` what it frees. */
static void pause_for(struct g1 *g1, const char *kind, void (*work)(struct g1 *g1))
{
    struct collector *collector = &g1->collector;
    struct mutator *mutator = collector->manager.mutator;
    mutator->pause(mutator);
    double start = g1_clocks(g1).elapsed;
    count_one(collector->manager.arena, COLLECTION);
    collector->pages_before = collector->pool.used;
    collector->survivors = (struct amount){mutator->born.objects - mutator->reclaimed.objects,
                                           mutator->born.bytes - mutator->reclaimed.bytes};
    work(g1);
    note_pause(&g1->policy, start, g1_clocks(g1).elapsed);
    end_collection(collector, (struct collection){kind});
}

/* Returns whether the region needs its remembered set built. */
static bool judge(struct g1 *g1, struct g1_region *region)
{
    count_one(g1->collector.manager.arena, REGION_SURVEY);
    bool is_judged =
        region->mark_top > region->bottom && (!region->first || starts_humongous(region));
    region->judged_top = region->mark_top;
    region->dead_bytes =
        is_judged && !region->first ? region->mark_top - region->bottom - region->marked_bytes : 0;
    if (is_judged && !region->marked_bytes && region->top == region->mark_top) {
        g1->collector.survivors.objects -= region->objects.objects;
        g1->collector.survivors.bytes -= region->objects.bytes;
        free_region(g1, region);
    }
    region->walk_top = region->kind >= OLD_REGION ? region->top : region->bottom;
    if (starts_humongous(region) && !region->is_tracked)
        return region->is_tracked =
                   !shape_in(&g1->collector, load64(g1->collector.manager.arena, region->bottom))
                        ->run_count;
    if (region->kind != OLD_REGION)
        return false;
    uint64_t live = region->top - region->bottom - region->dead_bytes;
    return region->is_tracked = live * 100 < g1_region_bytes(g1) * MOST_LIVE_PERCENT;
}

static void remark(struct g1 *g1)
{
    struct collector *collector = &g1->collector;
    work_on(&g1->crew, &jobs[MARKING], UINT64_MAX);
    do_vm_work(&g1->crew, false, 3); /* for weak tables, to judge regions, and to free them */
    if (SIMULATED) {
        prepare_references(collector, true);
        process_references(collector);
    }
    address marks = g1->marks;
    g1->marks = g1->verdicts;
    g1->verdicts = marks;
    bool has_sparse = false;
    FOR_EACH_REGION (g1, region)
        has_sparse |= judge(g1, region);
    stop_marking(g1);
    enter_phase(g1, REBUILDING);
    if (!has_sparse)
        g1->next_walked = UINT64_MAX;
    commit_regions(g1, heap_after_marking(&g1->counts));
}

static uint64_t reclaimable_bytes(const struct g1 *g1, const struct g1_region *region)
{
    return g1_region_bytes(g1) - (region->top - region->bottom - region->dead_bytes);
}

static int worst_first(const void *one, const void *other, void *g1)
{
    const struct g1_region *first = *(struct g1_region *const *)one,
                           *second = *(struct g1_region *const *)other;
    double gain = (double)reclaimable_bytes(g1, first) * (double)work_to_evacuate(second);
    double others = (double)reclaimable_bytes(g1, second) * (double)work_to_evacuate(first);
    return gain < others || (gain <= others && first > second) ? -1 : 1;
}

static void stop_tracking(struct g1 *g1, struct g1_region *region)
{
    region->is_tracked = false;
    forget_cards(g1, region);
}

/* The worst are left out for as long as what they would free is within the tolerated waste. */
static void clean_up(struct g1 *g1)
{
    FOR_EACH_REGION (g1, region) {
        count_one(g1->collector.manager.arena, REGION_SURVEY);
        if (region->kind != OLD_REGION || !region->is_tracked)
            continue;
        if (region == g1->filling[OLD_REGION] ||
            reclaimable_bytes(g1, region) * 100 <= g1_region_bytes(g1) * (100 - MOST_LIVE_PERCENT))
            stop_tracking(g1, region);
        else
            array_push(g1->candidates, region);
    }
    struct g1_region **ranked = g1->candidates.items;
    size_t count = g1->candidates.count, dropped = 0;
    enter_phase(g1, CLEARING);
    if (!count)
        return;
    wake_for_tasks(&g1->crew, 1);
    qsort_r(ranked, count, sizeof *ranked, worst_first, g1);
    uint64_t tolerated = g1->counts.committed * g1_region_bytes(g1) * TOLERATED_WASTE_PERCENT / 100;
    for (uint64_t waste = 0; count - dropped > divide_up(count, MIXED_COLLECTIONS) &&
                             (waste += reclaimable_bytes(g1, ranked[dropped])) <= tolerated;)
        stop_tracking(g1, ranked[dropped++]);
    g1->candidates.count -= dropped;
    memmove(ranked, ranked + dropped, array_bytes(g1->candidates));
    g1->least_mixed = divide_up(g1->candidates.count, MIXED_COLLECTIONS);
}

static void finish_phase(struct g1 *g1)
{
    if (g1->phase == MARKING)
        pause_for(g1, "remark", remark);
    else if (g1->phase == REBUILDING)
        pause_for(g1, "cleanup", clean_up);
    else
        enter_phase(g1, g1->phase == CLEARING ? NOT_MARKING : MARKING);
}

void advance_marking(struct g1 *g1)
{
    if (g1->phase == NOT_MARKING)
        return;
    struct clocks now = g1_clocks(g1);
    g1->credit += now.elapsed - now.paused - g1->program_seconds;
    uint64_t steps = g1->chance ? next_random(&g1->chance, MOST_RANDOM_STEPS) : 0;
    while (g1->phase != NOT_MARKING && (g1->chance ? steps-- : g1->credit > 0)) {
        struct progress progress =
            work_on(&g1->markers, &jobs[g1->phase],
                    g1->chance ? 1 + next_random(&g1->chance, STEP_EFFORT) : STEP_EFFORT);
        g1->credit -= progress.seconds;
        if (progress.is_done)
            finish_phase(g1);
    }
    now = g1_clocks(g1); /* on one core, the markers' time has elapsed too */
    g1->program_seconds = now.elapsed - now.paused;
}

INLINE address shade_root(struct tracer tracer, address object)
{
    shade(tracer, &tracer.collector->gray, object);
    return object;
}

static uint64_t mark_next_root(struct collector *collector)
{
    return visit_next_root(tracer_of(collector), &((struct g1 *)collector)->roots, shade_root);
}

void mark_everything(struct g1 *g1)
{
    stop_marking(g1);
    FOR_EACH_REGION (g1, region) {
        if (g1->phase != NOT_MARKING)
            clear_marks(g1, region);
        region->mark_top = region->top;
        region->marked_bytes = 0;
    }
    g1->phase = NOT_MARKING;
    g1->candidates.count = 0;
    g1->is_mixed_next = false;
    g1->roots = find_root_tasks(&g1->collector);
    work_on(&g1->crew, &(struct job){mark_next_root, follow_marks}, UINT64_MAX);
}
