/* As of OpenJDK 17. While collections take more than their share of the time, eden and the old
 * generation's room grow; otherwise they shrink slowly. The survivor spaces follow what survives.
 *
 * Left out: the goal for pauses, which has no default. */
#include "collectors/hotspot/adaptive_sizing.h"

#include "support/memory.h"

enum {
    FIRST_SURVIVOR_SHARE = 8, /* of the young generation */
    GREATEST_SURVIVOR_SHARE = 3,
    SURVIVOR_GRAIN = 4096,
    FIRST_TENURING_AGE = 7,
    SIZE_WEIGHT = 10, /* the least percentages of the latest sample in an average */
    TIME_WEIGHT = 25,
    READY_COLLECTIONS = 5,
    GROWTH_PERCENT = 20,
    SHRINKING_PERCENT = 5,
    FIRST_SUPPLEMENT_PERCENT = 80,
    MINOR_SUPPLEMENT_PERIOD = 8, /* the collections after which it halves */
    MAJOR_SUPPLEMENT_PERIOD = 2,
    MAJOR_DECAY_INTERVALS = 10,
    LEAST_FREE_PERCENT = 2
};

constexpr double COST_TOLERANCE = 1.1;
constexpr double GREATEST_COST = 0.98;

static uint64_t round_down(uint64_t bytes)
{
    return bytes & -(uint64_t)GENERATION_ALIGNMENT;
}

static uint64_t round_up(uint64_t bytes)
{
    return MAX(align_up(bytes, GENERATION_ALIGNMENT), GENERATION_ALIGNMENT);
}

static uint64_t less(uint64_t bytes, uint64_t taken)
{
    return bytes - MIN(bytes, taken);
}

static uint64_t young_part(const struct adaptive_flags *flags, uint64_t heap)
{
    uint64_t wanted = flags->young_bytes ? flags->young_bytes : heap / (flags->new_ratio + 1);
    return MAX(round_down(MIN(wanted, less(heap, GENERATION_ALIGNMENT))), LEAST_YOUNG_BYTES);
}

static uint64_t survivor_part(const struct adaptive_flags *flags, uint64_t young, uint64_t share)
{
    share = flags->survivor_ratio ? flags->survivor_ratio + 2 : share;
    return MAX(round_down(young / share), GENERATION_ALIGNMENT);
}

bool lay_out_generations(struct adaptive_sizing *sizing, uint64_t initial, uint64_t greatest)
{
    struct adaptive_flags flags = sizing->flags;
    if (greatest < LEAST_YOUNG_BYTES + GENERATION_ALIGNMENT)
        return false;
    initial = MAX(initial, LEAST_YOUNG_BYTES + GENERATION_ALIGNMENT);
    uint64_t young = young_part(&flags, initial), most_young = young_part(&flags, greatest);
    uint64_t least_young = initial == greatest || flags.young_bytes ? young : LEAST_YOUNG_BYTES;
    uint64_t old = MIN(initial - young, greatest - most_young);
    uint64_t survivor = survivor_part(&flags, young, FIRST_SURVIVOR_SHARE);
    uint64_t eden = young - 2 * survivor;
    *sizing = (struct adaptive_sizing){
        .flags = flags,
        .young = {least_young, young, most_young},
        .old = {old, old, greatest - most_young},
        .eden_bytes = eden,
        .to = {eden, eden + survivor},
        .from = {eden + survivor, young},
        .tenuring_age = flags.adapts ? MIN(FIRST_TENURING_AGE, flags.oldest_age) : flags.oldest_age,
        .wanted_eden = eden,
        .wanted_survivor = survivor,
        .wanted_old_room = MIN(eden, old),
        .minor.supplement_percent = FIRST_SUPPLEMENT_PERCENT,
        .major.supplement_percent = FIRST_SUPPLEMENT_PERCENT};
    return true;
}

/* The survivor spaces are not rounded down here, so that a larger heap never has less room. */
void widen_survivors(struct adaptive_sizing *sizing)
{
    uint64_t young = sizing->young.committed, ratio = sizing->flags.survivor_ratio;
    uint64_t share = ratio ? ratio + 2 : GREATEST_SURVIVOR_SHARE;
    uint64_t survivor = MAX(young / share & -(uint64_t)SURVIVOR_GRAIN, GENERATION_ALIGNMENT);
    sizing->eden_bytes = young - 2 * survivor;
    sizing->to = (struct extent){sizing->eden_bytes, young - survivor};
    sizing->from = (struct extent){young - survivor, young};
}

void skip_first_collections(struct adaptive_sizing *sizing)
{
    sizing->earlier_collections = READY_COLLECTIONS;
}

void cover_old(struct adaptive_sizing *sizing, uint64_t used)
{
    sizing->old.committed = MIN(MAX(sizing->old.committed, round_up(used)), sizing->old.most);
}

void swap_survivor_extents(struct adaptive_sizing *sizing)
{
    struct extent from = sizing->from;
    sizing->from = sizing->to;
    sizing->to = from;
}

static void time_collection(struct collection_cost *cost, struct pause_times pause)
{
    double interval = pause.end - cost->last_end;
    cost->last_end = pause.end;
    if (interval <= 0)
        return;
    add_sample(&cost->share, (pause.end - pause.start) / interval, TIME_WEIGHT, false);
    add_sample(&cost->interval, interval, TIME_WEIGHT, false);
}

void time_young_collection(struct adaptive_sizing *sizing, struct pause_times pause)
{
    time_collection(&sizing->minor, pause);
}

static bool is_ready(const struct adaptive_sizing *sizing)
{
    return sizing->minor.share.count + sizing->earlier_collections >= READY_COLLECTIONS;
}

static double total_cost(const struct adaptive_sizing *sizing)
{
    return MIN(sizing->minor.share.mean + sizing->major.share.mean, 1);
}

/* Full collections count for less once the next is long overdue. */
static bool misses_goal(const struct adaptive_sizing *sizing, double now)
{
    const struct collection_cost *major = &sizing->major;
    double horizon = MAJOR_DECAY_INTERVALS * major->interval.mean, since = now - major->last_end;
    double cost =
        sizing->minor.share.mean + major->share.mean * (since > horizon ? horizon / since : 1);
    return cost > 1 / (1 + (double)sizing->flags.time_ratio);
}

/* The next size of eden, or of the old generation's room. `other` is the other of the two. */
static uint64_t adapt(const struct adaptive_sizing *sizing, const struct collection_cost *cost,
                      uint64_t bytes, uint64_t other, double now)
{
    if (misses_goal(sizing, now)) {
        uint64_t step = round_up(bytes / 100 * (GROWTH_PERCENT + cost->supplement_percent));
        return round_up(bytes + (uint64_t)((double)step * cost->share.mean / total_cost(sizing)));
    }
    uint64_t step = is_ready(sizing) ? bytes / 100 * SHRINKING_PERCENT : 0;
    return round_up(bytes -
                    (uint64_t)((double)step * (double)bytes / (double)MAX(bytes + other, 1)));
}

static uint64_t greatest_eden(const struct adaptive_sizing *sizing)
{
    return sizing->young.most - bytes_of(sizing->from) - bytes_of(sizing->to);
}

static void choose_eden(struct adaptive_sizing *sizing, uint64_t eden_used, double now)
{
    add_sample(&sizing->eden_left, (double)eden_used, SIZE_WEIGHT, false);
    uint64_t wanted =
        adapt(sizing, &sizing->minor, sizing->eden_bytes, sizing->wanted_old_room, now);
    sizing->wanted_eden =
        wanted > greatest_eden(sizing) ? MAX(greatest_eden(sizing), sizing->eden_bytes) : wanted;
}

static void choose_survivors(struct adaptive_sizing *sizing, bool has_overflowed)
{
    double minor = sizing->minor.share.mean, major = sizing->major.share.mean;
    uint64_t wanted = round_up((uint64_t)padded(&sizing->survived));
    uint64_t most = survivor_part(&sizing->flags, sizing->young.most, GREATEST_SURVIVOR_SHARE);
    if (has_overflowed || wanted > most || minor > major * COST_TOLERANCE)
        sizing->tenuring_age -= sizing->tenuring_age > 1;
    else if (major > minor * COST_TOLERANCE)
        sizing->tenuring_age += sizing->tenuring_age < sizing->flags.oldest_age;
    sizing->wanted_survivor = MIN(wanted, most);
}

/* It shrinks only as far as the objects of the higher survivor space. */
static void commit_young(struct adaptive_sizing *sizing, struct occupancy_of_spaces used)
{
    struct generation_size *young = &sizing->young;
    bool is_from_higher = sizing->from.end > sizing->to.end;
    struct extent *higher = is_from_higher ? &sizing->from : &sizing->to;
    uint64_t wanted = sizing->wanted_eden + 2 * sizing->wanted_survivor;
    young->committed = MAX(CLAMP(wanted, young->least, young->most),
                           higher->start + round_up(is_from_higher ? used.from : used.to));
    higher->end = MIN(higher->end, young->committed);
}

/* The survivors stay where they are, so eden and the empty space get what lies around them. */
static void resize_young(struct adaptive_sizing *sizing, struct occupancy_of_spaces used)
{
    struct extent *from = &sizing->from, *to = &sizing->to;
    uint64_t eden = sizing->wanted_eden, survivor = sizing->wanted_survivor;
    commit_young(sizing, used);
    if (used.eden || used.to ||
        (eden == sizing->eden_bytes && survivor == bytes_of(*from) && survivor == bytes_of(*to)))
        return;
    uint64_t top = sizing->young.committed;
    if (from->start < to->start) {
        if (less(top, survivor) < from->end)
            from->end = from->start + round_up(used.from);
        *to = (struct extent){MAX(less(top, survivor), from->end), top};
    } else {
        to->end = MIN(less(top, survivor), from->start);
        to->start = MAX(less(to->end, survivor), GENERATION_ALIGNMENT);
    }
    uint64_t room = MIN(from->start, to->start);
    sizing->eden_bytes = eden + 2 * survivor <= sizing->young.least ? room : MIN(eden, room);
}

void adapt_after_young(struct adaptive_sizing *sizing, struct occupancy_of_spaces used,
                       uint64_t promoted, bool has_overflowed, double now)
{
    add_sample(&sizing->survived, (double)(used.from + (has_overflowed ? promoted : 0)),
               SIZE_WEIGHT, false);
    add_sample(&sizing->promoted, (double)promoted, SIZE_WEIGHT, true);
    sizing->futile_collections = 0;
    if (!sizing->flags.adapts)
        return;
    if (is_ready(sizing))
        choose_survivors(sizing, has_overflowed);
    choose_eden(sizing, 0, now);
    if (sizing->minor.share.count % MINOR_SUPPLEMENT_PERIOD == 0)
        sizing->minor.supplement_percent /= 2;
    resize_young(sizing, used);
}

static bool is_nearly_full(double used, uint64_t bytes)
{
    return used * 100 > (double)bytes * (100 - LEAST_FREE_PERCENT);
}

void adapt_after_full(struct adaptive_sizing *sizing, struct occupancy_of_spaces used,
                      struct pause_times pause)
{
    struct generation_size *old = &sizing->old;
    if (!sizing->flags.adapts)
        return;
    time_collection(&sizing->major, pause);
    choose_eden(sizing, used.eden, pause.end);
    add_sample(&sizing->old_left, (double)used.old, SIZE_WEIGHT, false);
    uint64_t room = sizing->wanted_old_room;
    sizing->wanted_old_room =
        MIN(adapt(sizing, &sizing->major, room, sizing->eden_bytes, pause.end),
            round_down(MAX(less(old->most, (uint64_t)sizing->old_left.mean), room)));

    bool is_futile =
        total_cost(sizing) > GREATEST_COST && is_nearly_full(sizing->old_left.mean, old->most) &&
        is_nearly_full(MIN((double)used.eden, sizing->eden_left.mean), greatest_eden(sizing));
    sizing->futile_collections = is_futile ? sizing->futile_collections + 1 : 0;
    if (sizing->major.share.count % MAJOR_SUPPLEMENT_PERIOD == 0)
        sizing->major.supplement_percent /= 2;
    uint64_t wanted = used.old + sizing->wanted_old_room + (uint64_t)padded(&sizing->promoted);
    old->committed = CLAMP(round_up(wanted), old->least, old->most);
    resize_young(sizing, used);
}
