/* Immediate reference counting (Collins, 1960): each write and each change of roots is counted as
 * it happens, and only cycles need a collection. */
#include "collectors/counting.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"

enum { LARGE, SMALL };

struct rc_naive {
    struct counter counter;
    struct large_space large;
    struct mark_sweep_space small;
};

static const enum timing timing = IMMEDIATE;

#define RULES(X) ALL_VARIANTS(X, BORN_DIRTY)

DEFINE_VARIANTS(RULES)

static const struct plan plan = {
    .bytes = sizeof(struct rc_naive),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct rc_naive, large), .is_sticky = true},
               [SMALL] = {&mark_sweep_kind, offsetof(struct rc_naive, small), .is_sticky = true}},
    .eden = SMALL,
    .large = LARGE,
    .barrier = {&counting_barrier, offsetof(struct rc_naive, counter)},
    COUNTING_PLAN,
    .buffer_share = USUAL_BUFFER_SHARE,
};

#define OPTIONS(X) COUNT_OPTIONS(X, NO_BITS) CYCLES_OPTION(X) LARGE_OPTION(X)

DEFINE_COLLECTOR(rc_naive, OPTIONS, .name = "rc-naive", .rank = 120,
                 .summary = "immediate reference counting, roots too",
                 .calibrations = CALIBRATIONS("", RARE_RULES))
