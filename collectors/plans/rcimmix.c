/* Coalescing reference counting on Immix's lines. The headers' colour bits are Immix's marks, so
 * there are none for trial deletion. */
#include "collectors/counting.h"
#include "collectors/spaces/immix.h"
#include "collectors/spaces/large_objects.h"

enum { LARGE, SMALL };

struct rcimmix {
    struct counter counter;
    struct large_space large;
    struct immix_space small;
};

static const enum timing timing = COALESCING;

#define RULES(X) TRACING_VARIANTS(X, BORN_DEAD)

DEFINE_VARIANTS(RULES)

static const struct plan plan = {
    .bytes = sizeof(struct rcimmix),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct rcimmix, large), .is_sticky = true},
               [SMALL] = {&immix_kind, offsetof(struct rcimmix, small), .is_sticky = true}},
    .eden = SMALL,
    .large = LARGE,
    .barrier = {&coalescing_barrier, offsetof(struct rcimmix, counter)},
    COUNTING_PLAN,
    .collect_young = collect_by_counting,
    .buffer_share = USUAL_BUFFER_SHARE,
};

#define OPTIONS(X) COUNT_OPTIONS(X, 3) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X) IMMIX_OPTIONS(X)

DEFINE_COLLECTOR(rcimmix, OPTIONS, .name = "rcimmix", .rank = 180,
                 .summary = "counts objects and lines on Immix; copies young survivors",
                 .calibrations = CALIBRATIONS("", "bits=1:overflow=table"))
