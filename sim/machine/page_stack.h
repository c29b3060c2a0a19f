/* The LRU order of pages (Mattson et al., 1970). A page at depth d faults in every memory of fewer
 * than d pages, so one pass serves all sizes.
 *
 * A page that is given back leaves a hole: a free frame in every memory deep enough to have held
 * it. The next page to come up from below, or from nowhere, uses the top hole, which sinks to where
 * that page was. */
#ifndef SIM_MACHINE_PAGE_STACK_H
#define SIM_MACHINE_PAGE_STACK_H

#include <stdint.h>

/* Starts as all zeroes but for `places`. Places count up from 1, at the bottom. */
struct page_stack {
    uint32_t *places;  /* by page; 0 if it is not in the stack */
    uint32_t *owners;  /* by place: the page, or a mark */
    uint32_t *entries; /* Fenwick tree of the places that hold a page or a hole */
    uint32_t *holes;   /* and of those that hold a hole */
    uint32_t capacity; /* a power of two */
    uint32_t top, entry_count, hole_count;
};

void page_stack_push(struct page_stack *stack, uint32_t page);

/* For a page that is being touched. Returns its depth, from 1, or 0 if it was not in the stack. */
uint32_t page_stack_pull(struct page_stack *stack, uint32_t page);

void page_stack_give_back(struct page_stack *stack, uint32_t page);
void page_stack_free(struct page_stack *stack);

#endif
