/* As of OpenJDK 17.
 *
 * The real one times each phase of a pause, and predicts each apart. Here copying and scanning
 * cards have one price a byte, and the rest of a pause is a constant. */
#include "collectors/hotspot/g1_policy.h"

#include <glib.h>
#include <math.h>

enum {
    LEAST_YOUNG_PERCENT = 5,
    MOST_YOUNG_PERCENT = 60,
    WASTE_PERCENT = 5, /* of the heap, that mixed collections do not trouble to free */
    COPYING_WASTE_PERCENT = 10,
    TRUSTED_SAMPLES = 5,
    INITIATION_SAMPLES = 3,
    COSTLY_PAUSES_TO_GROW = 4,
    GROWTH_PERCENT = 20, /* of what is not committed */
    LEAST_FREE_PERCENT = 40,
    MOST_FREE_PERCENT = 70
};

constexpr double LATEST_WEIGHT = 0.3;
constexpr double DEVIATIONS = 0.5;
constexpr double FIRST_SURVIVAL = 0.4;
constexpr double FIRST_OTHER_SECONDS = 5e-3;
constexpr double LEAST_GAP_SECONDS = 1e-3;
constexpr double PAUSE_SHARE_GOAL = 1.0 / 13;

void add_observation(struct forecast *forecast, double value)
{
    double weight = forecast->count++ ? LATEST_WEIGHT : 1;
    forecast->is_guess = false;
    forecast->mean += weight * (value - forecast->mean);
    double difference = value - forecast->mean;
    forecast->variance += weight * (difference * difference - forecast->variance);
}

static double predict(const struct g1_policy *policy, const struct forecast *forecast)
{
    double missing = policy->is_warm ? 0 : TRUSTED_SAMPLES - (double)forecast->count;
    return forecast->mean +
           DEVIATIONS * MAX(sqrt(forecast->variance), forecast->mean * missing / 2);
}

void forget_survival(survival_rates *rates)
{
    array_free(*rates);
    array_push(*rates, (struct forecast){FIRST_SURVIVAL, .count = 1, .is_guess = true});
}

void start_policy(struct g1_policy *policy, struct g1_flags flags, unsigned workers)
{
    static const double first_nanoseconds_a_byte[] = {60, 30, 30, 15, 15, 10, 10, 9};
    size_t index = MIN(workers, G_N_ELEMENTS(first_nanoseconds_a_byte)) - 1;
    *policy = (struct g1_policy){
        .flags = flags,
        .seconds_a_byte = {first_nanoseconds_a_byte[index] / 1e9, .count = 1, .is_guess = true},
        .other_seconds = {FIRST_OTHER_SECONDS, .count = 1, .is_guess = true}};
    forget_survival(&policy->eden_survival);
    forget_survival(&policy->survivor_survival);
}

/* The real one has the rates of its last run's end, which no trace holds. Most objects die young.
 */
void warm_up_policy(struct g1_policy *policy)
{
    policy->is_warm = true;
    policy->eden_survival.items[0].mean = 0;
}

void free_policy(struct g1_policy *policy)
{
    array_free(policy->eden_survival);
    array_free(policy->survivor_survival);
}

/* For a forecast that starts with a guess, which a warm VM has long since replaced. */
static void revise(const struct g1_policy *policy, struct forecast *forecast, double value)
{
    if (policy->is_warm && forecast->is_guess)
        *forecast = (struct forecast){};
    add_observation(forecast, value);
}

void observe_survival(const struct g1_policy *policy, survival_rates *rates, const double *shares,
                      size_t count, bool extends)
{
    while (rates->count < count)
        array_push(*rates, (struct forecast){.count = policy->is_warm});
    for (size_t order = 0; count && order < (extends ? rates->count : count); order++)
        add_observation(&rates->items[order], shares[MIN(order, count - 1)]);
}

double expected_survival(const struct g1_policy *policy, const survival_rates *rates, size_t order)
{
    const struct forecast *forecast = &rates->items[MIN(order, rates->count - 1)];
    return forecast->is_guess ? forecast->mean : MIN(predict(policy, forecast), 1);
}

/* HotSpot counts one region more than there are. */
static double surviving_eden_bytes(const struct g1_policy *policy, uint64_t regions)
{
    const survival_rates *rates = &policy->eden_survival;
    size_t known = MIN(regions, rates->count - 1);
    double sum = (double)(regions - known) * expected_survival(policy, rates, known);
    for (size_t order = 0; order <= known; order++)
        sum += expected_survival(policy, rates, order);
    return sum * (double)policy->flags.region_bytes;
}

double seconds_to_evacuate(const struct g1_policy *policy, uint64_t work_bytes)
{
    return (double)work_bytes * predict(policy, &policy->seconds_a_byte);
}

static double young_pause_seconds(const struct g1_policy *policy, uint64_t eden_regions)
{
    double bytes = surviving_eden_bytes(policy, eden_regions) + (double)policy->surviving_bytes +
                   predict(policy, &policy->card_bytes);
    return predict(policy, &policy->other_seconds) + seconds_to_evacuate(policy, (uint64_t)bytes);
}

double seconds_for_old(const struct g1_policy *policy, const struct g1_counts *counts)
{
    return policy->flags.young_bytes
               ? 0
               : policy->flags.pause_seconds - young_pause_seconds(policy, counts->eden);
}

/* The room for copies has to be twice what is expected, and its waste. */
static bool eden_fits(const struct g1_policy *policy, uint64_t eden, uint64_t usable)
{
    double needed =
        surviving_eden_bytes(policy, eden) / DEVIATIONS * (100 + COPYING_WASTE_PERCENT) / 100;
    return eden < usable && young_pause_seconds(policy, eden) <= policy->flags.pause_seconds &&
           needed <= (double)((usable - eden) * policy->flags.region_bytes);
}

void choose_young_target(struct g1_policy *policy, const struct g1_counts *counts,
                         bool is_mixed_next)
{
    uint64_t reserve = divide_up(counts->committed * policy->flags.reserve_percent, 100);
    uint64_t usable = MAX(free_regions(counts), reserve) - reserve, survivors = counts->survivor;
    if (policy->flags.young_bytes) {
        policy->wanted_young = MAX(policy->flags.young_bytes / policy->flags.region_bytes, 1);
        policy->young_target = MAX(policy->wanted_young, survivors + 1);
        return;
    }
    bool knows_rate = policy->regions_a_second.count > 3;
    double in_gap =
        knows_rate ? ceil(predict(policy, &policy->regions_a_second) * LEAST_GAP_SECONDS) : 0;
    uint64_t least =
        MAX(counts->committed * LEAST_YOUNG_PERCENT / 100, survivors + MAX((uint64_t)in_gap, 1));
    uint64_t most = MAX(counts->committed * MOST_YOUNG_PERCENT / 100, 1), fitting = least;
    if (!is_mixed_next && most > least && eden_fits(policy, least - survivors, usable)) {
        for (uint64_t failing = most + 1; failing - fitting > 1;) {
            uint64_t middle = (fitting + failing) / 2;
            *(eden_fits(policy, middle - survivors, usable) ? &fitting : &failing) = middle;
        }
    }
    policy->wanted_young = fitting;
    policy->young_target = MAX(MIN(fitting, usable), least);
}

static uint64_t regions_to_copy_to(const struct g1_policy *policy, uint64_t bytes)
{
    return divide_up(bytes * (100 + COPYING_WASTE_PERCENT) / 100, policy->flags.region_bytes);
}

bool needs_preventive_pause(const struct g1_policy *policy, const struct g1_counts *counts,
                            uint64_t regions)
{
    if ((!counts->eden && !counts->survivor && !policy->old_copy_bytes) ||
        regions > free_regions(counts))
        return false;
    uint64_t young = (uint64_t)surviving_eden_bytes(policy, counts->eden) + policy->surviving_bytes;
    return regions_to_copy_to(policy, young) + regions_to_copy_to(policy, policy->old_copy_bytes) >
           free_regions(counts) - regions;
}

bool is_time_to_mark(const struct g1_policy *policy, const struct g1_counts *counts,
                     uint64_t requested_bytes)
{
    const struct g1_flags *flags = &policy->flags;
    double region = (double)flags->region_bytes;
    double threshold = (double)(counts->committed * flags->initiating_percent) / 100;
    if (flags->adapts_initiation &&
        MIN(policy->marking_seconds.count, policy->promotion_rate.count) >= INITIATION_SAMPLES) {
        double usable =
            MIN((double)counts->greatest * (100.0 - WASTE_PERCENT - (double)flags->reserve_percent),
                (double)counts->committed * (100 - WASTE_PERCENT)) /
            100;
        threshold = usable - (double)policy->wanted_young -
                    predict(policy, &policy->marking_seconds) *
                        predict(policy, &policy->promotion_rate) / region;
    }
    return (double)(counts->old + counts->humongous + counts->archive) +
               (double)requested_bytes / region >
           threshold;
}

void note_pause(struct g1_policy *policy, double start, double end)
{
    size_t index = policy->pause_count++ % REMEMBERED_PAUSES;
    policy->pauses[index].end = end;
    policy->pauses[index].seconds = end - start;
}

void learn_from_pause(struct g1_policy *policy, const struct g1_counts *counts,
                      const struct pause_record *pause)
{
    double gap = MAX(pause->start - policy->last_pause_end, 1e-7);
    uint64_t humongous = MAX(counts->humongous, policy->humongous_left) - policy->humongous_left;
    policy->humongous_left = counts->humongous;
    policy->last_pause_end = pause->end;
    if (!pause->is_mixed)
        add_observation(&policy->promotion_rate,
                        (double)(pause->promoted_bytes + humongous * policy->flags.region_bytes) /
                            gap);
    if (pause->has_failed)
        return;
    note_pause(policy, pause->start, pause->end);
    add_observation(&policy->regions_a_second, (double)pause->eden_regions / gap);
    revise(policy, &policy->other_seconds,
           MAX(pause->end - pause->start - pause->evacuating_seconds, 0));
    uint64_t work = pause->copied_bytes + pause->card_bytes;
    if (work)
        revise(policy, &policy->seconds_a_byte, pause->evacuating_seconds / (double)work);
    if (!pause->is_mixed)
        add_observation(&policy->card_bytes, (double)pause->card_bytes);
}

/* The share of the time that the last so many pauses took. */
static double pause_share(const struct g1_policy *policy, uint64_t count)
{
    uint64_t last = policy->pause_count - 1;
    count = MIN(count, policy->pause_count);
    double seconds = 0,
           start = count > last ? 0 : policy->pauses[(last - count) % REMEMBERED_PAUSES].end;
    for (uint64_t back = 0; back < count; back++)
        seconds += policy->pauses[(last - back) % REMEMBERED_PAUSES].seconds;
    return MIN(seconds / MAX(policy->pauses[last % REMEMBERED_PAUSES].end - start, 1e-9), 1);
}

/* The heap grows after four pauses of ten that took too much of the time, and the more so the
 * further over they were. A heap under half of its greatest size tolerates less. */
uint64_t heap_after_evacuation(struct g1_policy *policy, const struct g1_counts *counts)
{
    uint64_t committed = counts->committed, spare = counts->greatest - committed;
    if (!spare || !policy->pause_count)
        return committed;
    double limit =
        MAX(PAUSE_SHARE_GOAL * MIN(2.0 * (double)committed / (double)counts->greatest, 1), 0.01);
    double latest = pause_share(policy, 1), lasting = pause_share(policy, REMEMBERED_PAUSES - 1);
    policy->costly_pauses += latest > limit;
    policy->costly_share_sum += latest > limit ? latest : 0;
    bool has_waited = policy->pauses_since_costly == REMEMBERED_PAUSES;
    bool grows = policy->costly_pauses == COSTLY_PAUSES_TO_GROW || (has_waited && lasting > limit);
    double excess =
        ((has_waited ? lasting : policy->costly_share_sum / COSTLY_PAUSES_TO_GROW) - limit) /
        PAUSE_SHARE_GOAL;
    policy->pauses_since_costly += policy->costly_pauses > 0;
    if (grows || has_waited) {
        policy->costly_pauses = policy->pauses_since_costly = 0;
        policy->costly_share_sum = 0;
    }
    double scale = excess < 1 ? MAX(excess, 0.2) : CLAMP(1 + (excess - 1.5) / 2, 1, 2);
    uint64_t step =
        (uint64_t)ceil(scale * MIN((double)spare * GROWTH_PERCENT / 100, (double)committed));
    return committed + (grows ? MIN(step, spare) : 0);
}

uint64_t heap_after_marking(const struct g1_counts *counts)
{
    uint64_t used = counts->committed - free_regions(counts);
    uint64_t least = divide_up(used * 100, 100 - LEAST_FREE_PERCENT);
    uint64_t most = MAX(divide_up(used * 100, 100 - MOST_FREE_PERCENT), counts->least);
    return MIN(CLAMP(counts->committed, least, most), counts->greatest);
}
