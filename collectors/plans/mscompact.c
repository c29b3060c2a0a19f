/* Mark-sweep that compacts in two traces, after Hertz, Feng and Berger (2005): the first finds how
 * full each block is, and the second moves the objects of the sparsest into the free cells of the
 * rest. */
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"

#define OPERATIONS(X)                                                                              \
    X(BLOCK_EMPTY_TEST) /* a trace asks whether an object's block is being emptied */

DEFINE_OPERATIONS(OPERATIONS)

enum { LARGE, SMALL };

struct mscompact {
    struct collector collector;
    struct large_space large;
    struct mark_sweep_space small;
};

/* The second trace is made if it would free this share of the heap, or any in a cramped heap. */
enum { WORTHWHILE_PERCENT = 10 };

INLINE address keep_or_move(struct tracer tracer, address object)
{
    struct space *small = space_at(tracer.collector, SMALL);
    if (!is_condemned_in(SMALL, tracer, object))
        return keep(tracer, object).object;
    count_one(tracer.arena, BLOCK_EMPTY_TEST);
    address block = block_of(&cells_of(small)->blocks, object);
    if (load32(tracer.arena, block + BLOCK_FREE) == BEING_EMPTIED)
        return mark_sweep_admit(tracer, small, object).object;
    return mark_sweep_trace(tracer, small, object).object;
}

/* Returns the bytes of the blocks that could be emptied. Unless `emptying` is null, lists them. */
static uint64_t pick_sparse_blocks(struct cell_heap *cells, address *emptying)
{
    uint64_t bytes = 0;
    for (unsigned index = 0; index < cells->class_count; index++) {
        struct size_class *class = &cells->classes[index];
        bytes += cells_pick_sparse(cells, class, UINT64_MAX, emptying) << class->block_shift;
    }
    return bytes;
}

static void sweep_and_compact(struct collector *collector)
{
    struct cell_heap *cells = &((struct mscompact *)collector)->small.cells;
    trace_all(collector);
    uint64_t gain = pick_sparse_blocks(cells, NULL);
    uint64_t least = collector->pool.limit * PAGE_BYTES * WORTHWHILE_PERCENT / 100;
    if (gain <= (collector->is_cramped ? 0 : least))
        return;
    pick_sparse_blocks(cells, &(address){0});
    prepare_all(collector);
    trace_with(tracer_of(collector), keep_or_move, keep_or_move);
    finish_collection(collector);
}

static const struct plan plan = {
    .bytes = sizeof(struct mscompact),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct mscompact, large)},
               [SMALL] = {&mark_sweep_kind, offsetof(struct mscompact, small)}},
    .eden = SMALL,
    .large = LARGE,
    .trigger = collect_when_full,
    .allocate = allocate_by_size,
    .collect_all = sweep_and_compact,
    .defragmenting_tries = 1,
};

DEFINE_COLLECTOR(mscompact, LARGE_OPTION, .name = "mscompact", .rank = 210,
                 .summary = "mark-sweep that compacts its size classes when they are fragmented",
                 .operations = own_operations)
