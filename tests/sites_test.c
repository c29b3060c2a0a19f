/* Usage: sites_test TRACE
 *
 * Prints the site that a collector is told for each allocation: its number, its name, and the
 * object's size. */
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"
#include "sim/replay/replay.h"
#include "sim/runs/managers.h"

enum { LARGE, SMALL };

struct curious {
    struct collector collector;
    struct large_space large;
    struct mark_sweep_space small;
};

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    uint32_t site = next_site(manager->mutator);
    g_assert_cmpuint(site, <, manager->mutator->site_count);
    printf("%u %s %lu\n", site, manager->mutator->site_names[site], shape->bytes);
    return allocate_by_size(manager, shape, identity);
}

static const struct plan plan = {
    .bytes = sizeof(struct curious),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct curious, large)},
               [SMALL] = {&mark_sweep_kind, offsetof(struct curious, small)}},
    .eden = SMALL,
    .large = LARGE,
    .trigger = collect_when_full,
    .allocate = allocate,
    .collect_all = trace_all,
};

DEFINE_COLLECTOR(curious, NO_OPTIONS, .name = "curious", .summary = "", .asks_sites = true)

int main(int count, char **arguments)
{
    g_assert(count == 2);
    struct tape *tape = tape_open(arguments[1], USUAL_GRAIN);
    struct run_options options = {.type = find_manager("curious"), .heap_bytes = 4 << 20};
    struct run_result result;
    replay_runs(tape, &options, &result, 1);
    g_assert_true(result.fits);
    g_assert_cmpuint(tape->summary->blocks, >, 1);
    tape_close(tape);
    return 0;
}
