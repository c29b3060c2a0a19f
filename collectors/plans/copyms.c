/* CopyMS, as MMTk composed it for Hertz and Berger (2005). Every collection is full, so its nursery
 * needs no barrier. */
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"
#include "collectors/spaces/nursery.h"

enum { LARGE, MATURE, NURSERY };

struct copyms {
    struct collector collector;
    struct large_space large;
    struct mark_sweep_space mature;
    struct nursery_space nursery;
};

static const struct plan plan = {
    .bytes = sizeof(struct copyms),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct copyms, large)},
               [MATURE] = {&mark_sweep_kind, offsetof(struct copyms, mature)},
               [NURSERY] = {&nursery_kind, offsetof(struct copyms, nursery),
                            .survivors_to = MATURE}},
    .eden = NURSERY,
    .large = LARGE,
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = trace_all,
};

#define OPTIONS(X) NURSERY_OPTION(X, 0) LARGE_OPTION(X)

DEFINE_COLLECTOR(copyms, OPTIONS, .name = "copyms", .rank = 50,
                 .summary = "bump allocation; every collection is full, and copies to mark-sweep")
