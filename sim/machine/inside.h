/* What machine.c, cores.c and residency.c need of each other. */
#ifndef SIM_MACHINE_INSIDE_H
#define SIM_MACHINE_INSIDE_H

#include "sim/machine/machine.h"

enum { MOST_CODE_PAGES = 1 << 16 };

static inline uint64_t all_pages(const struct machine *machine)
{
    return machine->page_count ? machine->page_count + machine->outside_count + MOST_CODE_PAGES : 0;
}

/* Brings the page's stamp up to date with those of its lines. */
void disarm_page(struct machine *machine, uint64_t number);

/* What follows a miss in a core's TLB, and one in its L1. */
void walk_page_table(struct machine *machine, uint64_t number);
void miss_in_heap(struct machine *machine, uint64_t address);

/* Leaves the pages in L2 and L3, as the kernel's zeroing does. */
void zero_pages(struct machine *machine, uint64_t first, uint64_t count);

/* For a page that is not among the recent ones. */
void use_page(struct machine *machine, uint64_t number);

#endif
