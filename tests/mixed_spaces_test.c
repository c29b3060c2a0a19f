/* Usage: mixed_spaces_test TRACE
 *
 * Runs, under the checker, a collector that has every kind of space at once: two nurseries with
 * different destinations, three spaces that objects are also born into, and one defined here. */
#include "collectors/barriers/fields.h"
#include "collectors/plan.h"
#include "collectors/spaces/copying.h"
#include "collectors/spaces/immix.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"
#include "collectors/spaces/nursery.h"
#include "sim/machine/settings.h"
#include "sim/runs/managers.h"
#include "sim/runs/minimum_heap.h"

/* A space that never frees. Its mark is the number of the full collection, modulo 3, plus one. */
struct immortal_space {
    struct space space;
    struct bump_range range;
    uint64_t mark;
};

enum { MARK_MASK = 3 * FIRST_PLAN_FLAG };

static uint64_t immortals_traced;

static void immortal_start(struct space *space, struct choices choices)
{
    (void)choices;
    bump_start(&((struct immortal_space *)space)->range, &space->collector->pool, REGION_OBJECTS,
               1);
}

INLINE bool immortal_allocate(struct arena *arena, struct space *space, uint64_t bytes,
                              address *object)
{
    return bump_allocate(arena, &((struct immortal_space *)space)->range, bytes, object);
}

static address immortal_allocate_slowly(struct space *space, const struct shape *shape,
                                        uint64_t identity)
{
    return extend_and_allocate(space->collector, &((struct immortal_space *)space)->range, shape,
                               identity);
}

static void immortal_prepare(struct space *space, bool is_full)
{
    struct immortal_space *immortal = (struct immortal_space *)space;
    if (is_full) {
        immortal->mark = immortal->mark % MARK_MASK + FIRST_PLAN_FLAG;
        condemn(space, &immortal->range.region);
    }
}

INLINE struct kept immortal_trace(struct tracer tracer, struct space *space, address object)
{
    uint64_t mark = ((struct immortal_space *)space)->mark;
    uint64_t header = load64(tracer.arena, object);
    if ((header & MARK_MASK) == mark)
        return (struct kept){object};
    immortals_traced++;
    store64(tracer.arena, object, without_flags(header) | mark);
    return survive(tracer, object, true);
}

static void immortal_census(const struct space *space, struct census *census)
{
    bump_census(&((const struct immortal_space *)space)->range, census);
}

static const struct space_kind immortal_kind = {.start = immortal_start,
                                                .allocate = immortal_allocate,
                                                .allocate_slowly = immortal_allocate_slowly,
                                                .prepare = immortal_prepare,
                                                .trace = immortal_trace,
                                                .least_room = room_when_packed,
                                                .take_census = immortal_census};

enum { LINES, IMMORTAL, LARGE, HALVES, CELLS, FIRST_NURSERY, SECOND_NURSERY };

struct mixed {
    struct collector collector;
    struct immix_space lines;
    struct immortal_space immortal;
    struct large_space large;
    struct copying_space halves;
    struct mark_sweep_space cells;
    struct nursery_space first_nursery, second_nursery;
    struct field_buffer remembered;
};

static address allocate_in_turn(struct manager *manager, const struct shape *shape,
                                uint64_t identity)
{
    struct collector *collector = (struct collector *)manager;
    if (is_large(collector, shape))
        return allocate_in(LARGE, collector, shape, identity);
    switch (clock_of(manager->mutator) % 16) {
    case 0:
        return allocate_in(LINES, collector, shape, identity);
    case 1:
        return allocate_in(IMMORTAL, collector, shape, identity);
    case 2:
        return allocate_in(HALVES, collector, shape, identity);
    case 3:
        return allocate_in(CELLS, collector, shape, identity);
    default:
        return clock_of(manager->mutator) % 2
                   ? allocate_in(FIRST_NURSERY, collector, shape, identity)
                   : allocate_in(SECOND_NURSERY, collector, shape, identity);
    }
}

static const struct plan plan = {
    .bytes = sizeof(struct mixed),
    .spaces = {[LINES] = {&immix_kind, offsetof(struct mixed, lines)},
               [IMMORTAL] = {&immortal_kind, offsetof(struct mixed, immortal)},
               [LARGE] = {&large_kind, offsetof(struct mixed, large)},
               [HALVES] = {&copying_kind, offsetof(struct mixed, halves)},
               [CELLS] = {&mark_sweep_kind, offsetof(struct mixed, cells)},
               [FIRST_NURSERY] = {&nursery_kind, offsetof(struct mixed, first_nursery),
                                  .survivors_to = LINES},
               [SECOND_NURSERY] = {&nursery_kind, offsetof(struct mixed, second_nursery),
                                   .survivors_to = CELLS}},
    .eden = FIRST_NURSERY,
    .large = LARGE,
    .barrier = {&field_barrier, offsetof(struct mixed, remembered)},
    .trigger = collect_when_full,
    .allocate = allocate_in_turn,
    .collect_all = trace_all,
    .collect_young = trace_young,
};

#define OPTIONS(X) NURSERY_OPTION(X, 32 << 10)

DEFINE_COLLECTOR(mixed, OPTIONS, .name = "mixed", .summary = "every kind of space")

int main(int count, char **arguments)
{
    g_assert(count == 2);
    struct tape *tape = tape_open(arguments[1], USUAL_GRAIN);
    struct machine_spec machine = load_machine("g5");
    const struct manager_type *type = find_manager("mixed");
    struct run_options options = {.type = type,
                                  .oracle = ORACLE_REACH,
                                  .heap_bytes = minimum_heap(tape, type, &machine),
                                  .machine = &machine,
                                  .checks = true,
                                  .is_untimed = true};
    struct run_result result;
    immortals_traced = 0;
    replay_runs(tape, &options, &result, 1);
    g_assert_true(result.fits);
    g_assert_cmpuint(result.full_collections, >, 0);
    g_assert_cmpuint(result.collections, >, result.full_collections);
    g_assert_cmpuint(immortals_traced, >, 0);
    tape_close(tape);
    return 0;
}
