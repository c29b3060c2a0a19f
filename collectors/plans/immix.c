/* Immix (Blackburn and McKinley, 2008). Left out: pinning, and parallel collection. */
#include "collectors/spaces/immix.h"
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"

enum { LARGE, SMALL };

struct immix {
    struct collector collector;
    struct large_space large;
    struct immix_space small;
};

static const struct plan plan = {
    .bytes = sizeof(struct immix),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct immix, large)},
               [SMALL] = {&immix_kind, offsetof(struct immix, small)}},
    .eden = SMALL,
    .large = LARGE,
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = trace_all,
};

#define OPTIONS(X) LARGE_OPTION(X) IMMIX_OPTIONS(X)

DEFINE_COLLECTOR(immix, OPTIONS, .name = "immix", .rank = 90,
                 .summary = "bump allocation into free lines; marks, and defragments")
