/* The collectors that only trace. Each is a choice of parts; docs/collectors.md describes them.
 *
 * The first five are those of Hertz and Berger's study (2005), as MMTk composed them. The sticky
 * ones follow Demers et al. (1990), and the rest Blackburn and McKinley (2008). Left out: parallel
 * collection, pinning and finalisers. */
#include "collectors/collector.h"

DEFINE_COLLECTOR(semispace, "bump allocation; copies the survivors and flips", SEMISPACES,
                 allocate_by_bumping, trace_all)
DEFINE_COLLECTOR(marksweep, "size classes; marks, and sweeps lazily", CELLS, allocate_in_cells,
                 trace_all)
DEFINE_COLLECTOR(copyms, "bump allocation; every collection is full, and copies to mark-sweep",
                 NURSERY | CELLS, allocate_by_bumping, trace_all)
DEFINE_COLLECTOR(gencopy, "Appel nursery over semispaces", NURSERY | REMEMBERS_FIELDS | SEMISPACES,
                 allocate_by_bumping, trace_all, trace_young)
DEFINE_COLLECTOR(genms, "Appel nursery over mark-sweep", NURSERY | REMEMBERS_FIELDS | CELLS,
                 allocate_by_bumping, trace_all, trace_young)
DEFINE_COLLECTOR(stickyms, "mark-sweep, generational in place by sticky marks",
                 CELLS | STICKY_MARKS | LOGS_OBJECTS, allocate_in_cells, trace_all, trace_young)
DEFINE_COLLECTOR(immix, "bump allocation into free lines; marks, and defragments", LINES,
                 allocate_in_lines, trace_all)
DEFINE_COLLECTOR(genimmix, "Appel nursery over Immix", NURSERY | REMEMBERS_FIELDS | LINES,
                 allocate_by_bumping, trace_all, trace_young)
DEFINE_COLLECTOR(stickyimmix, "Immix, generational by sticky marks; copies young survivors",
                 LINES | STICKY_MARKS | LOGS_OBJECTS, allocate_in_lines, trace_all, trace_young)
