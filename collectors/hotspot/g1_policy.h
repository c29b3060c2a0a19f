/* How G1 sizes its young generation and its heap, when it starts to mark, and how many old regions
 * a pause takes. It learns from each pause. It knows only numbers, and no object. */
#ifndef COLLECTORS_HOTSPOT_G1_POLICY_H
#define COLLECTORS_HOTSPOT_G1_POLICY_H

#include "support/memory.h"

/* Each is a flag of HotSpot's. */
struct g1_flags {
    uint64_t region_bytes;       /* G1HeapRegionSize */
    uint64_t young_bytes;        /* -Xmn; 0 to follow the goal for pauses */
    double pause_seconds;        /* MaxGCPauseMillis */
    uint64_t initiating_percent; /* InitiatingHeapOccupancyPercent */
    bool adapts_initiation;      /* G1UseAdaptiveIHOP */
    uint64_t reserve_percent;    /* G1ReservePercent */
    uint64_t oldest_age;         /* MaxTenuringThreshold */
};

/* A decaying mean and variance. Starts as all zeroes. */
struct forecast {
    double mean, variance;
    uint64_t count;
    bool is_guess; /* its one sample is no observation */
};

/* By the order of young regions of one kind, from the latest: the share of one that survives. */
typedef ARRAY(struct forecast) survival_rates;

/* In regions. */
struct g1_counts {
    uint64_t greatest, least, committed;
    uint64_t eden, survivor, old, humongous, archive;
};

/* What a pause that evacuates has done. Its work is the bytes that it copied, and those of the
 * cards that it scanned. */
struct pause_record {
    double start, end, evacuating_seconds;
    uint64_t eden_regions, copied_bytes, card_bytes, promoted_bytes;
    bool is_mixed, has_failed;
};

enum { REMEMBERED_PAUSES = 10 };

struct g1_policy {
    struct g1_flags flags;
    bool is_warm;          /* few samples do not make it cautious */
    uint64_t young_target; /* eden and survivor regions */

    survival_rates eden_survival, survivor_survival;
    uint64_t surviving_bytes, old_copy_bytes; /* expected of the next pause, apart from eden's */
    struct forecast seconds_a_byte, other_seconds, card_bytes, regions_a_second;
    double last_pause_end;

    /* For the start of marking. */
    struct forecast marking_seconds, promotion_rate;
    uint64_t wanted_young;   /* before the reserve bounds it */
    uint64_t humongous_left; /* regions, after the last pause */

    /* For the growth of the heap. */
    struct {
        double end, seconds;
    } pauses[REMEMBERED_PAUSES];
    uint64_t pause_count, costly_pauses, pauses_since_costly;
    double costly_share_sum;
};

static inline uint64_t free_regions(const struct g1_counts *counts)
{
    uint64_t used =
        counts->eden + counts->survivor + counts->old + counts->humongous + counts->archive;
    return counts->committed > used ? counts->committed - used : 0;
}

void start_policy(struct g1_policy *policy, struct g1_flags flags, unsigned workers);
void warm_up_policy(struct g1_policy *policy);
void free_policy(struct g1_policy *policy);

void add_observation(struct forecast *forecast, double value);

/* Takes the shares that survived of `count` regions, from the latest. If it `extends` them,
 * older regions are taken to be like the oldest of those. */
void observe_survival(const struct g1_policy *policy, survival_rates *rates, const double *shares,
                      size_t count, bool extends);
void forget_survival(survival_rates *rates);
double expected_survival(const struct g1_policy *policy, const survival_rates *rates, size_t order);

void note_pause(struct g1_policy *policy, double start, double end);
void learn_from_pause(struct g1_policy *policy, const struct g1_counts *counts,
                      const struct pause_record *pause);

void choose_young_target(struct g1_policy *policy, const struct g1_counts *counts,
                         bool is_mixed_next);

/* Whether taking so many more regions might leave the next pause too few to copy to. */
bool needs_preventive_pause(const struct g1_policy *policy, const struct g1_counts *counts,
                            uint64_t regions);

bool is_time_to_mark(const struct g1_policy *policy, const struct g1_counts *counts,
                     uint64_t requested_bytes);

/* What the goal for the coming pause leaves for old regions, and what so much work would take. */
double seconds_for_old(const struct g1_policy *policy, const struct g1_counts *counts);
double seconds_to_evacuate(const struct g1_policy *policy, uint64_t work_bytes);

/* The regions to commit after a pause that evacuates, and after marking or a full collection. */
uint64_t heap_after_evacuation(struct g1_policy *policy, const struct g1_counts *counts);
uint64_t heap_after_marking(const struct g1_counts *counts);

#endif
