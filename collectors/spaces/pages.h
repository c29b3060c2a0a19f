/* Pages for the spaces of one heap. Each space has a region of addresses to itself, and all draw on
 * one budget.
 *
 * A released page stays *idle*: still in memory, as a runtime keeps it for next time. Idle pages go
 * back to the system only when the pages in memory would exceed the heap's size. */
#ifndef COLLECTORS_SPACES_PAGES_H
#define COLLECTORS_SPACES_PAGES_H

#include "sim/interface/arena.h"
#include "sim/interface/census.h"

enum { MAX_REGIONS = 20, HINTED_RUN_PAGES = 16 };

enum region_use {
    REGION_METADATA,
    REGION_BUFFER, /* filled between collections; it draws on the buffer reserve first */
    REGION_OBJECTS,
    REGION_COPIED, /* objects that a collection copies: each page reserves another */
    REGION_LARGE   /* objects that may be mostly untouched */
};

struct region {
    struct page_pool *pool;
    enum region_use use;
    address base;
    uint64_t page_count;
    uint64_t *used, *idle; /* a bit a page */
    uint64_t used_pages, idle_pages;
    uint64_t used_top, idle_top; /* no used, or idle, page has this index or a higher one */
    uint64_t
        hints[HINTED_RUN_PAGES + 1]; /* by length: no free run so long starts below this page */
};

struct page_pool {
    struct arena *arena;
    uint64_t limit; /* all in pages */
    uint64_t used, idle, copy_reserve;
    uint64_t buffers;        /* those of `used` that buffers have */
    uint64_t buffer_reserve; /* kept for buffers, those that they have included */
    uint64_t most_idle;
    struct region *regions[MAX_REGIONS];
    unsigned region_count;
};

/* `region` must not move afterwards. */
void region_start(struct region *region, struct page_pool *pool, enum region_use use,
                  unsigned capacities);

/* Opens the arena, once all regions have started. */
void pool_open(struct page_pool *pool);
void pool_free(struct page_pool *pool);
void pool_give_back_idle(struct page_pool *pool);

/* The pages that the budget has left. Negative once it is overdrawn, which a collection may do. */
static inline int64_t pool_room(const struct page_pool *pool)
{
    uint64_t unspent =
        pool->buffer_reserve > pool->buffers ? pool->buffer_reserve - pool->buffers : 0;
    return (int64_t)(pool->limit - pool->used - pool->copy_reserve - unspent);
}

/* Takes the lowest run of `count` free pages; the caller minds the budget. `alignment` is a power
 * of two, in pages, and must be the same whenever a region is asked for this count. */
address pages_acquire(struct region *region, uint64_t count, uint64_t alignment);

/* The same with no alignment, and sets aside so many addresses after them, which cost no budget. */
address pages_acquire_with_room(struct region *region, uint64_t count, uint64_t room);

/* Frees addresses that were set aside. */
void pages_drop_room(struct region *region, address start, uint64_t count);

/* Acquires the pages from `start` on, if all are free. */
bool pages_extend(struct region *region, address start, uint64_t count);
void pages_release(struct region *region, address start, uint64_t count);

/* Grows or shrinks the region to its first `count` pages. It must acquire pages in no other way. */
void region_resize(struct region *region, uint64_t count);

static inline int64_t region_bytes(const struct region *region)
{
    return (int64_t)region->used_pages * PAGE_BYTES;
}

/* The pages that the region uses and that are not in the footprint, in bytes. */
int64_t region_untouched_bytes(const struct region *region);

/* Adds the idle pages to the census, as reserve. */
void pool_census(const struct page_pool *pool, struct census *census);

static inline uint64_t pages_for(uint64_t bytes)
{
    return divide_up(bytes, PAGE_BYTES);
}

#endif
