/* Usage: mixed_barriers_test TRACE
 *
 * Runs, under the checker, a generational collector that has both cards and a read barrier. It
 * finds pointers to the young only on dirty cards, so the check fails if a card is missed. */
#include "collectors/barriers/cards.h"
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"
#include "collectors/spaces/nursery.h"
#include "sim/machine/settings.h"
#include "sim/replay/replay.h"
#include "sim/runs/managers.h"

#define OPERATIONS(X) X(READ_BARRIER)

DEFINE_OPERATIONS(OPERATIONS)

enum { LARGE, MATURE, NURSERY };

struct carded {
    struct collector collector;
    struct large_space large;
    struct mark_sweep_space mature;
    struct nursery_space nursery;
    struct card_table cards;
};

INLINE struct piece find_piece(struct manager *manager, address object, const struct shape *shape,
                               uint64_t offset, bool is_charged)
{
    (void)shape, (void)is_charged;
    return (struct piece){object + manager->payload_offset + offset, UINT64_MAX / 2};
}

DEFINE_WALK_AND_LOCATE(find_piece)

INLINE void read_header_on_load(struct manager *manager, address object)
{
    count_one(manager->arena, READ_BARRIER);
    g_assert_false(load64(manager->arena, object) & FORWARDED);
}

static REPLAY_LOOP void play(struct manager *manager, const probe *at, const probe *end)
{
    play_accesses(manager, at, end, walk, NULL, read_header_on_load);
}

/* The old objects, as of the last collection. Their spaces cannot say which lie on a card. */
static GArray *old_objects;

static address keep_and_list(struct tracer tracer, address object)
{
    struct kept kept = keep(tracer, object);
    if (kept.is_first)
        g_array_append_val(old_objects, kept.object);
    return kept.object;
}

static void visit_if_dirty(struct tracer tracer, address field)
{
    if (load8(tracer.arena, card_of(&((struct carded *)tracer.collector)->cards, field)))
        visit_field(tracer, field, keep_and_list);
}

static void trace_and_clean_cards(struct collector *collector)
{
    struct carded *carded = (struct carded *)collector;
    trace_with(tracer_of(collector), keep_and_list, keep_and_list);
    finish_collection(collector);
    fill_cards(collector->manager.arena, &carded->cards, 0, carded->nursery.space.base, false);
}

static void collect_all(struct collector *collector)
{
    g_array_set_size(old_objects, 0);
    prepare_all(collector);
    trace_and_clean_cards(collector);
}

static void collect_young(struct collector *collector)
{
    struct tracer tracer = tracer_of(collector);
    prepare_young(collector);
    for (guint index = 0, count = old_objects->len; index < count; index++) {
        address object = g_array_index(old_objects, address, index);
        scan_part(tracer, shape_in(collector, load64(tracer.arena, object)),
                  object + collector->manager.payload_offset, 0, UINT64_MAX / 2, visit_if_dirty);
    }
    drain(tracer, keep_and_list);
    trace_and_clean_cards(collector);
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    address object = allocate_by_size(manager, shape, identity);
    if (is_large((struct collector *)manager, shape))
        g_array_append_val(old_objects, object);
    return object;
}

static const struct layout layout = {play, walk, locate, .sees_loads = true};

static const struct plan plan = {
    .bytes = sizeof(struct carded),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct carded, large)},
               [MATURE] = {&mark_sweep_kind, offsetof(struct carded, mature)},
               [NURSERY] = {&nursery_kind, offsetof(struct carded, nursery),
                            .survivors_to = MATURE}},
    .eden = NURSERY,
    .large = LARGE,
    .barrier = {&card_barrier, offsetof(struct carded, cards)},
    .layout = &layout,
    .trigger = collect_when_full,
    .allocate = allocate,
    .collect_all = collect_all,
    .collect_young = collect_young,
};

#define OPTIONS(X) NURSERY_OPTION(X, 32 << 10)

DEFINE_COLLECTOR(carded, OPTIONS, .name = "carded", .summary = "cards and a read barrier",
                 .operations = own_operations, .has_layout = true)

static struct run_result run_checked(const struct tape *tape, const char *manager)
{
    struct machine_spec machine = load_machine("g5");
    struct run_options options = {.type = find_manager(manager),
                                  .heap_bytes = 3 * tape_peak(tape, ORACLE_REACH) + (2 << 20),
                                  .machine = &machine,
                                  .checks = true,
                                  .is_untimed = true};
    struct run_result result;
    replay_runs(tape, &options, &result, 1);
    g_assert_true(result.fits);
    return result;
}

static uint64_t count_of_operation(const struct run_result *result, const char *manager,
                                   const char *name)
{
    unsigned operation = 0;
    while (g_strcmp0(operation_name(find_class(manager), operation), name) != 0)
        operation++;
    return result->all_operations[operation];
}

int main(int count, char **arguments)
{
    g_assert(count == 2);
    old_objects = g_array_new(FALSE, FALSE, sizeof(address));
    struct tape *tape = tape_open(arguments[1], WORD_BYTES);
    struct run_result both = run_checked(tape, "carded");
    g_assert_cmpuint(both.collections, >, both.full_collections);

    /* Each barrier runs as often as in a collector that has no other. */
    struct run_result cards = run_checked(tape, "serial");
    struct run_result reads = run_checked(tape, "metronome:schedule=work");
    g_assert_cmpuint(both.all_operations[OPERATION_CARD_MARK], >, 0);
    g_assert_cmpuint(both.all_operations[OPERATION_CARD_MARK], ==,
                     cards.all_operations[OPERATION_CARD_MARK]);
    g_assert_cmpuint(both.all_operations[OPERATION_READ_BARRIER], >, 0);
    g_assert_cmpuint(both.all_operations[OPERATION_READ_BARRIER], ==,
                     count_of_operation(&reads, "metronome", "READ_BARRIER_EAGER"));
    g_array_unref(old_objects);
    tape_close(tape);
    return 0;
}
