/* The large-object space: whole pages for each object, which never moves. A prefix links it into
 * one list and holds its mark. */
#ifndef COLLECTORS_SPACES_LARGE_H
#define COLLECTORS_SPACES_LARGE_H

#include "collectors/spaces/pages.h"

enum { MAX_SMALL_BYTES = 8 << 10 };

struct large_heap {
    address first; /* the newest object */
    struct region region;
};

void large_start(struct large_heap *heap, struct page_pool *pool);

uint64_t large_pages(uint64_t bytes);

/* Returns 0 if the budget forbids it. */
address large_allocate(struct large_heap *heap, uint64_t bytes, bool zeroed);
void large_free(struct large_heap *heap, address object);

/* Returns whether it was unmarked. */
bool large_mark(struct large_heap *heap, address object);

void large_clear_marks(struct large_heap *heap);

/* Frees the unmarked objects. */
void large_sweep(struct large_heap *heap, bool keeps_marks);

/* The next older object, or 0. */
address large_next(struct large_heap *heap, address object);

void large_census(const struct large_heap *heap, struct census *census);

#endif
