/* MarkSweep, as MMTk composed it for Hertz and Berger (2005). */
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"

enum { LARGE, SMALL };

struct marksweep {
    struct collector collector;
    struct large_space large;
    struct mark_sweep_space small;
};

static const struct plan plan = {
    .bytes = sizeof(struct marksweep),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct marksweep, large)},
               [SMALL] = {&mark_sweep_kind, offsetof(struct marksweep, small)}},
    .eden = SMALL,
    .large = LARGE,
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = trace_all,
};

DEFINE_COLLECTOR(marksweep, LARGE_OPTION, .name = "marksweep", .rank = 40,
                 .summary = "size classes; marks, and sweeps lazily")
