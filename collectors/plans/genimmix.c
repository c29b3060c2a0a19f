/* A copying nursery over Immix (Blackburn and McKinley, 2008). */
#include "collectors/barriers/fields.h"
#include "collectors/plan.h"
#include "collectors/spaces/immix.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/nursery.h"

enum { LARGE, MATURE, NURSERY };

struct genimmix {
    struct collector collector;
    struct large_space large;
    struct immix_space mature;
    struct nursery_space nursery;
    struct field_buffer remembered;
};

static const struct plan plan = {
    .bytes = sizeof(struct genimmix),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct genimmix, large)},
               [MATURE] = {&immix_kind, offsetof(struct genimmix, mature)},
               [NURSERY] = {&nursery_kind, offsetof(struct genimmix, nursery),
                            .survivors_to = MATURE}},
    .eden = NURSERY,
    .large = LARGE,
    .barrier = {&field_barrier, offsetof(struct genimmix, remembered)},
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = trace_all,
    .collect_young = trace_young,
};

#define OPTIONS(X) NURSERY_OPTION(X, 0) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X) IMMIX_OPTIONS(X)

DEFINE_COLLECTOR(genimmix, OPTIONS, .name = "genimmix", .rank = 100,
                 .summary = "Appel nursery over Immix")
