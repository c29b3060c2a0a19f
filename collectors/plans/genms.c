/* GenMS, as MMTk composed it for Hertz and Berger (2005). */
#include "collectors/barriers/fields.h"
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"
#include "collectors/spaces/nursery.h"

enum { LARGE, MATURE, NURSERY };

struct genms {
    struct collector collector;
    struct large_space large;
    struct mark_sweep_space mature;
    struct nursery_space nursery;
    struct field_buffer remembered;
};

static const struct plan plan = {
    .bytes = sizeof(struct genms),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct genms, large)},
               [MATURE] = {&mark_sweep_kind, offsetof(struct genms, mature)},
               [NURSERY] = {&nursery_kind, offsetof(struct genms, nursery),
                            .survivors_to = MATURE}},
    .eden = NURSERY,
    .large = LARGE,
    .barrier = {&field_barrier, offsetof(struct genms, remembered)},
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = trace_all,
    .collect_young = trace_young,
};

#define OPTIONS(X) NURSERY_OPTION(X, 0) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X)

DEFINE_COLLECTOR(genms, OPTIONS, .name = "genms", .rank = 70,
                 .summary = "Appel nursery over mark-sweep")
