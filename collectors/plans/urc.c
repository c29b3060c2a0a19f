/* Ulterior reference counting: a bounded copying nursery, whose survivors are counted from their
 * first increment on. */
#include "collectors/counting.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"
#include "collectors/spaces/nursery.h"

enum { LARGE, MATURE, NURSERY };

struct urc {
    struct counter counter;
    struct large_space large;
    struct mark_sweep_space mature;
    struct nursery_space nursery;
};

static const enum timing timing = COALESCING;

#define RULES(X) ALL_VARIANTS(X, BORN_DEAD)

DEFINE_VARIANTS(RULES)

static const struct plan plan = {
    .bytes = sizeof(struct urc),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct urc, large), .is_sticky = true},
               [MATURE] = {&mark_sweep_kind, offsetof(struct urc, mature), .is_sticky = true},
               [NURSERY] = {&nursery_kind, offsetof(struct urc, nursery), .survivors_to = MATURE}},
    .eden = NURSERY,
    .large = LARGE,
    .barrier = {&coalescing_barrier, offsetof(struct urc, counter)},
    COUNTING_PLAN,
    .collect_young = collect_by_counting,
};

#define OPTIONS(X)                                                                                 \
    COUNT_OPTIONS(X, NO_BITS)                                                                      \
    CYCLES_OPTION(X) NURSERY_OPTION(X, 4 << 20) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X)

DEFINE_COLLECTOR(urc, OPTIONS, .name = "urc", .rank = 170,
                 .summary = "Ulterior: a copying nursery of 4 MB over a counted space",
                 .calibrations = CALIBRATIONS("", RARE_RULES))
