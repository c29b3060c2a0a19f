/* A heap of large objects: whole pages for each object, which never moves. A prefix links it into
 * one list and holds its mark. */
#ifndef COLLECTORS_SPACES_LARGE_H
#define COLLECTORS_SPACES_LARGE_H

#include "collectors/spaces/pages.h"
#include "sim/interface/options.h"

enum { USUAL_SMALL_BYTES = 8 << 10, MOST_SMALL_BYTES = 16 << 10 };

/* Objects over this size are large. Below 1 KB, their pages would outgrow the arena's addresses. */
#define LARGE_OPTION(X)                                                                            \
    X(USUAL_SMALL_BYTES, "large", .least = 1 << 10, .most = MOST_SMALL_BYTES, .is_size = true)

static inline uint64_t chosen_small_bytes(struct choices choices)
{
    return option_value(choices, "large", USUAL_SMALL_BYTES);
}

/* Returns null, or why that size cannot work. */
const char *large_conflict(struct choices choices);

struct large_heap {
    address first; /* the newest object */
    struct region region;
    uint64_t wanted_room; /* pages to set aside after the next object, which is a growing one */
};

void large_start(struct large_heap *heap, struct page_pool *pool);

/* The pages that an object of so many bytes takes, with its prefix. */
uint64_t large_pages(uint64_t bytes);

/* Returns a new unmarked object, or 0 if the budget has no room for it. */
address large_allocate(struct large_heap *heap, uint64_t bytes, bool zeroed);
void large_free(struct large_heap *heap, address object);

enum resizing { RESIZED, OVER_BUDGET, MUST_MOVE };

/* Resizes the object where it is, by adding pages after it. If it must move to grow, the next
 * object is taken to be its copy, and gets room to grow on; so the copying is linear in all. */
enum resizing large_resize(struct large_heap *heap, address object, uint64_t old_bytes,
                           uint64_t bytes, bool zeroed);

static inline bool large_holds(const struct large_heap *heap, address object)
{
    return object - heap->region.base < heap->region.page_count * PAGE_BYTES;
}

/* At no charge. */
bool large_is_marked(const struct large_heap *heap, address object);

/* Marks the object, and returns whether it was unmarked. */
bool large_mark(struct large_heap *heap, address object);

void large_clear_marks(struct large_heap *heap);

/* Frees the unmarked objects. */
void large_sweep(struct large_heap *heap, bool keeps_marks);

/* The next older object, or 0. */
address large_next(struct large_heap *heap, address object);

void large_census(const struct large_heap *heap, struct census *census);

#endif
