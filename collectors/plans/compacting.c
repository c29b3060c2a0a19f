/* The collectors that compact in place, and the one that never collects. */
#include "collectors/sliding.h"

/* Two traces, after Hertz, Feng and Berger (2005): the first finds how full each block is, and the
 * second moves the objects of the sparsest into the free cells of the rest. It is made when it
 * would free this share of the heap, or any at all in a cramped heap. */
enum { WORTHWHILE_PERCENT = 10 };

static void mark_and_slide(struct collector *collector)
{
    prepare_all(collector);
    slide((struct slider *)collector);
    finish_collection(collector);
}

static struct manager *create_markcompact(const struct manager_setup *setup)
{
    static const struct plan plan = {ONE_RANGE, allocate_by_bumping, mark_and_slide};
    struct slider *slider = g_new0(struct slider, 1);
    collector_start(&slider->collector, setup, &plan);
    slider_start(slider);
    slider->spaces[slider->space_count++] = &slider->collector.range;
    slider->capacities[0] = setup->arena->capacity;
    slider->collector.manager.never_fragments = true;
    return collector_open(&slider->collector);
}

static struct manager *create_nogc(const struct manager_setup *setup)
{
    struct manager *manager = create_markcompact(setup);
    manager->never_collects = true;
    return manager;
}

const struct manager_type markcompact_type = {
    "markcompact", COLLECTOR, "bump allocation; marks, and slides the survivors down",
    create_markcompact};
const struct manager_type nogc_type = {"nogc", COLLECTOR, "bump allocation, and no collection",
                                       create_nogc};

INLINE address keep_or_move(struct tracer tracer, address object)
{
    if (treatment_of(tracer, object) != MARK_CELL)
        return keep(tracer, object, false).object;
    count_one(tracer.arena, BLOCK_EMPTY_TEST);
    address block = block_of(&tracer.collector->cells.blocks, object);
    if (load32(tracer.arena, block + BLOCK_FREE) == BEING_EMPTIED)
        return evacuate(tracer, object, COPY_TO_MARKED_CELL).object;
    return keep(tracer, object, false).object;
}

static uint64_t pick_sparse_blocks(struct cell_heap *cells, address *emptying)
{
    uint64_t bytes = 0;
    for (struct size_class *class = cells->classes; class < cells->classes + cells->class_count;
         class ++)
        bytes += cells_pick_sparse(cells, class, UINT64_MAX, emptying) << class->block_shift;
    return bytes;
}

static void sweep_and_compact(struct collector *collector)
{
    trace_all(collector);
    uint64_t gain = pick_sparse_blocks(&collector->cells, NULL);
    uint64_t least = collector->pool.limit * PAGE_BYTES * WORTHWHILE_PERCENT / 100;
    if (gain <= (collector->is_cramped ? 0 : least))
        return;
    pick_sparse_blocks(&collector->cells, &(address){0});
    prepare_all(collector);
    trace_with(collector, keep_or_move, keep_or_move);
    finish_collection(collector);
}

DEFINE_COLLECTOR(mscompact, "mark-sweep that compacts its size classes when they are fragmented",
                 CELLS | DEFRAGMENTS, allocate_in_cells, sweep_and_compact)
