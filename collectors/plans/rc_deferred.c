/* Deferred reference counting (Deutsch and Bobrow, 1976): an object whose count is zero waits for a
 * collection, which counts the roots. */
#include "collectors/counting.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"

enum { LARGE, SMALL };

struct rc_deferred {
    struct counter counter;
    struct large_space large;
    struct mark_sweep_space small;
};

static const enum timing timing = DEFERRED;

#define RULES(X) ALL_VARIANTS(X, BORN_DIRTY)

DEFINE_VARIANTS(RULES)

static const struct plan plan = {
    .bytes = sizeof(struct rc_deferred),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct rc_deferred, large), .is_sticky = true},
               [SMALL] = {&mark_sweep_kind, offsetof(struct rc_deferred, small),
                          .is_sticky = true}},
    .eden = SMALL,
    .large = LARGE,
    .barrier = {&counting_barrier, offsetof(struct rc_deferred, counter)},
    COUNTING_PLAN,
    .collect_young = collect_by_counting,
    .buffer_share = USUAL_BUFFER_SHARE,
};

#define OPTIONS(X)                                                                                 \
    COUNT_OPTIONS(X, NO_BITS) CYCLES_OPTION(X) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X)

DEFINE_COLLECTOR(rc_deferred, OPTIONS, .name = "rc-deferred", .rank = 130,
                 .summary = "counts each write at once, and roots at collections",
                 .calibrations = CALIBRATIONS("", RARE_RULES))
