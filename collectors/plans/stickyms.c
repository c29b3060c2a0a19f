/* Mark-sweep in which an object that is still marked from an earlier collection is old (Demers et
 * al., 1990). */
#include "collectors/barriers/objects.h"
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"

enum { LARGE, SMALL };

struct stickyms {
    struct collector collector;
    struct large_space large;
    struct mark_sweep_space small;
    struct object_log log;
};

static const struct plan plan = {
    .bytes = sizeof(struct stickyms),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct stickyms, large), .is_sticky = true},
               [SMALL] = {&mark_sweep_kind, offsetof(struct stickyms, small), .is_sticky = true}},
    .eden = SMALL,
    .large = LARGE,
    .barrier = {&logging_barrier, offsetof(struct stickyms, log)},
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = trace_all,
    .collect_young = trace_young,
    .buffer_share = USUAL_BUFFER_SHARE,
};

#define OPTIONS(X) LEAST_NURSERY_OPTION(X) LARGE_OPTION(X)

DEFINE_COLLECTOR(stickyms, OPTIONS, .name = "stickyms", .rank = 80,
                 .summary = "mark-sweep, generational in place by sticky marks")
