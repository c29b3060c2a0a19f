/* Coalescing reference counting in size classes (Shahriyar, Blackburn and Frampton, 2012). The
 * three collectors differ only in their options. */
#include "collectors/counting.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"

enum { LARGE, SMALL };

struct rc {
    struct counter counter;
    struct large_space large;
    struct mark_sweep_space small;
};

static const enum timing timing = COALESCING;

#define RULES(X) ALL_VARIANTS(X, BORN_DIRTY) ALL_VARIANTS(X, BORN_CLEAN) ALL_VARIANTS(X, BORN_DEAD)

DEFINE_VARIANTS(RULES)

static const struct plan plan = {
    .bytes = sizeof(struct rc),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct rc, large), .is_sticky = true},
               [SMALL] = {&mark_sweep_kind, offsetof(struct rc, small), .is_sticky = true}},
    .eden = SMALL,
    .large = LARGE,
    .barrier = {&coalescing_barrier, offsetof(struct rc, counter)},
    COUNTING_PLAN,
    .collect_young = collect_by_counting,
    .buffer_share = USUAL_BUFFER_SHARE,
};

#define RC_STANDARD_OPTIONS(X)                                                                     \
    COUNT_OPTIONS(X, NO_BITS)                                                                      \
    CYCLES_OPTION(X) BORN_OPTION(X, BORN_DIRTY) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X)

DEFINE_COLLECTOR(rc_standard, RC_STANDARD_OPTIONS, .name = "rc-standard", .rank = 140,
                 .summary = "deferred and coalescing counts, in a word of their own",
                 .calibrations = CALIBRATIONS("", RARE_RULES ":born=dead"))

#define RC_OPTIONS(X)                                                                              \
    COUNT_OPTIONS(X, 4)                                                                            \
    CYCLES_OPTION(X) BORN_OPTION(X, BORN_DEAD) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X)

DEFINE_COLLECTOR(rc, RC_OPTIONS, .name = "rc", .rank = 150,
                 .summary = "coalescing counts in four bits; new objects are born clean and dead",
                 .calibrations = CALIBRATIONS("", RARE_RULES ":born=dirty"))

#define RC_AGE_OPTIONS(X)                                                                          \
    COUNT_OPTIONS(X, NO_BITS) CYCLES_OPTION(X) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X)

DEFINE_COLLECTOR(rc_age, RC_AGE_OPTIONS, .name = "rc-age", .rank = 160,
                 .summary = "age-oriented: traces the young in place, and counts the old",
                 .calibrations = CALIBRATIONS("", RARE_RULES))
