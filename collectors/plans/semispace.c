/* SemiSpace, as MMTk composed it for Hertz and Berger (2005). */
#include "collectors/plan.h"
#include "collectors/spaces/copying.h"
#include "collectors/spaces/large_objects.h"

enum { LARGE, SMALL };

struct semispace {
    struct collector collector;
    struct large_space large;
    struct copying_space small;
};

static const struct plan plan = {
    .bytes = sizeof(struct semispace),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct semispace, large)},
               [SMALL] = {&copying_kind, offsetof(struct semispace, small)}},
    .eden = SMALL,
    .large = LARGE,
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = trace_all,
    .never_fragments = true,
};

DEFINE_COLLECTOR(semispace, LARGE_OPTION, .name = "semispace", .rank = 30,
                 .summary = "bump allocation; copies the survivors and flips")
