/* The policies that set a heap's limit after each full collection, between what it has reserved and
 * its greatest size. */
#ifndef COLLECTORS_SIZING_H
#define COLLECTORS_SIZING_H

#include "collectors/spaces/pages.h"
#include "sim/interface/heap_trial.h"
#include "sim/interface/manager.h"

struct sizing {
    enum sizing_rule rule;
    bool is_generational;
    uint64_t first_pages, most_pages;
    struct heap_trial *trial; /* null unless the run is one; it may then raise `most_pages` */
    uint64_t most_trial_pages;
    double balance_bytes; /* the inverse of MemBalancer's constant */

    struct clocks last_full;
    double last_paused;  /* as of the last collection of any kind */
    uint64_t room_pages; /* that the last full collection left */

    /* MemBalancer's two rates, as sums in which each earlier collection counts half. */
    double filled_bytes, filling_seconds, live_bytes, collecting_seconds;
};

struct sizing plan_sizing(const struct manager_setup *setup, bool is_generational);

/* Sets the first limit, with the clocks at zero. */
void start_sizing(struct sizing *sizing, struct page_pool *pool);

/* Comes at the end of each collection, and after a full one sets the limit by the rule. */
void resize_heap(struct sizing *sizing, struct page_pool *pool, struct mutator *mutator,
                 bool was_full);

#endif
