/* Immix in which an object that is still marked from an earlier collection is old (Blackburn and
 * McKinley, 2008). */
#include "collectors/barriers/objects.h"
#include "collectors/plan.h"
#include "collectors/spaces/immix.h"
#include "collectors/spaces/large_objects.h"

enum { LARGE, SMALL };

struct stickyimmix {
    struct collector collector;
    struct large_space large;
    struct immix_space small;
    struct object_log log;
};

static const struct plan plan = {
    .bytes = sizeof(struct stickyimmix),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct stickyimmix, large), .is_sticky = true},
               [SMALL] = {&immix_kind, offsetof(struct stickyimmix, small), .is_sticky = true}},
    .eden = SMALL,
    .large = LARGE,
    .barrier = {&logging_barrier, offsetof(struct stickyimmix, log)},
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = trace_all,
    .collect_young = trace_young,
    .buffer_share = USUAL_BUFFER_SHARE,
};

#define OPTIONS(X) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X) IMMIX_OPTIONS(X)

DEFINE_COLLECTOR(stickyimmix, OPTIONS, .name = "stickyimmix", .rank = 110,
                 .summary = "Immix, generational by sticky marks; copies young survivors")
