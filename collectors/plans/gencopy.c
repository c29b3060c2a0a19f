/* GenCopy, as MMTk composed it for Hertz and Berger (2005). */
#include "collectors/barriers/fields.h"
#include "collectors/plan.h"
#include "collectors/spaces/copying.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/nursery.h"

enum { LARGE, MATURE, NURSERY };

struct gencopy {
    struct collector collector;
    struct large_space large;
    struct copying_space mature;
    struct nursery_space nursery;
    struct field_buffer remembered;
};

static const struct plan plan = {
    .bytes = sizeof(struct gencopy),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct gencopy, large)},
               [MATURE] = {&copying_kind, offsetof(struct gencopy, mature)},
               [NURSERY] = {&nursery_kind, offsetof(struct gencopy, nursery),
                            .survivors_to = MATURE}},
    .eden = NURSERY,
    .large = LARGE,
    .barrier = {&field_barrier, offsetof(struct gencopy, remembered)},
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = trace_all,
    .collect_young = trace_young,
    .never_fragments = true,
};

#define OPTIONS(X) NURSERY_OPTION(X, 0) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X)

DEFINE_COLLECTOR(gencopy, OPTIONS, .name = "gencopy", .rank = 60,
                 .summary = "Appel nursery over semispaces")
