/* The cores beside the program's, on which a collector's workers run. Each has its own L1, L2, TLB
 * and prefetcher. They share L3 and the pages. A write on one drops no line from another's caches.
 */
#ifndef SIM_MACHINE_CORES_H
#define SIM_MACHINE_CORES_H

#include "sim/machine/cache.h"
#include "support/memory.h"
#include "support/prefetcher.h"

/* While a core is in use, it has swapped its L2, its prefetcher and its hints for the program's.
 * Its hints are all 0, so that no line is armed. */
struct other_core {
    struct cache l1, l2, tlb;
    struct prefetcher prefetcher;
    uint16_t *hints;
    uint64_t last_line; /* that it touched in this turn */
};

/* Starts as all zeroes. */
struct other_cores {
    ARRAY(struct other_core) cores; /* from core 1, as far as any has been used */
    struct other_core *in_use;      /* null while accesses are the program's core's */
};

struct machine;

/* Later accesses are made by this core. The program's is 0. */
void machine_move_to_core(struct machine *machine, unsigned core);

/* For machine_touch_unarmed, while another core is in use. */
void touch_on_other_core(struct machine *machine, uint64_t address);

void other_cores_free(struct other_cores *others);

#endif
