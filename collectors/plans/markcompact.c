/* Sliding mark-compact, and the collector that is the same but never collects after `begin`. */
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/sliding.h"

enum { LARGE, SMALL };

struct markcompact {
    struct collector collector;
    struct large_space large;
    struct sliding_space small;
};

static void mark_and_slide(struct collector *collector)
{
    struct markcompact *markcompact = (struct markcompact *)collector;
    prepare_all(collector);
    trace(collector);
    slide(&markcompact->small, &markcompact->large);
    finish_collection(collector);
}

static void start(struct collector *collector, const struct manager_setup *setup)
{
    (void)setup;
    sliding_lay_out(&((struct markcompact *)collector)->small, 1, false);
}

static const struct plan plan = {
    .bytes = sizeof(struct markcompact),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct markcompact, large)},
               [SMALL] = {&sliding_kind, offsetof(struct markcompact, small)}},
    .eden = SMALL,
    .large = LARGE,
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = mark_and_slide,
    .start = start,
    .never_fragments = true,
};

#define OPTIONS(X) LARGE_OPTION(X) SOFT_OPTION(X, CLEAR_SOFT)

DEFINE_COLLECTOR(markcompact, OPTIONS, .name = "markcompact", .rank = 200,
                 .summary = "bump allocation; marks, and slides the survivors down")

static struct manager *create_nogc(const struct manager_setup *setup)
{
    struct manager *manager = create_from_plan(setup);
    manager->never_collects = true;
    return manager;
}

DEFINE_MANAGER(nogc, .name = "nogc", .rank = 190, .kind = COLLECTOR,
               .summary = "bump allocation, and no collection", .create = create_nogc,
               .options = OPTION_ARRAY(LARGE_OPTION), .conflict = find_plan_conflict)
