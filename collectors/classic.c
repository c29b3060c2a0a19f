/* The five collectors of Hertz and Berger's study (2005), as MMTk composed them: a mature space
 * that is copied or marked, with or without a nursery in front.
 *
 * Every collection empties the nursery, so afterwards no field points into it and the remembered
 * set is empty. Large objects are born old. Left out: parallel collection and finalisers. */
#include "collectors/collectors.h"
#include "collectors/remembered.h"
#include "collectors/tracer.h"

/* Traces with the nursery, if there is one, evacuated as told. */
static void trace_and_empty_nursery(struct collector *collector, enum treatment treatment)
{
    bool has_nursery = collector->plan->spaces & NURSERY;
    if (has_nursery)
        treat(collector, &collector->nursery.region, treatment);
    trace(collector);
    if (has_nursery)
        bump_clear(&collector->nursery);
    remembered_clear(collector);
    if (treatment == COPY)
        bump_cut(collector->destination, collector->destination->cursor);
}

static void trace_all(struct collector *collector, enum treatment nursery_treatment)
{
    remembered_clear(collector);
    treat(collector, &collector->large.region, MARK_LARGE);
    trace_and_empty_nursery(collector, nursery_treatment);
    large_sweep(&collector->large);
}

static void copy_all(struct collector *collector)
{
    struct bump_space *from = collector->destination;
    collector->destination = &collector->semispaces[from == &collector->semispaces[0]];
    if (collector->eden == from)
        collector->eden = collector->destination;
    treat(collector, &from->region, COPY);
    trace_all(collector, COPY);
    bump_clear(from);
}

static void mark_all(struct collector *collector)
{
    cells_clear_marks(&collector->cells);
    treat(collector, &collector->cells.blocks.region, MARK_CELL);
    trace_all(collector, COPY_TO_MARKED_CELL);
    cells_release_unmarked(&collector->cells);
}

static void promote_to_semispace(struct collector *collector)
{
    trace_and_empty_nursery(collector, COPY);
}

static void promote_to_cells(struct collector *collector)
{
    trace_and_empty_nursery(collector, COPY_TO_CELL);
}

DEFINE_COLLECTOR(semispace, "bump allocation; copies the survivors and flips", SEMISPACES,
                 allocate_by_bumping, copy_all)
DEFINE_COLLECTOR(marksweep, "size classes; marks, and sweeps lazily", CELLS, allocate_in_cells,
                 mark_all)
DEFINE_COLLECTOR(copyms, "bump allocation; every collection is full, and copies to mark-sweep",
                 NURSERY | CELLS, allocate_by_bumping, mark_all)
DEFINE_COLLECTOR(gencopy, "Appel nursery over semispaces", NURSERY | SEMISPACES,
                 allocate_by_bumping, copy_all, promote_to_semispace)
DEFINE_COLLECTOR(genms, "Appel nursery over mark-sweep", NURSERY | CELLS, allocate_by_bumping,
                 mark_all, promote_to_cells)
