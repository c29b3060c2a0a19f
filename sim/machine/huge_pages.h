/* Transparent huge pages. The first touch of an empty *span*, an aligned 2 MB of the heap, gets one
 * if the span lies wholly in a mapping that the policy allows. Giving back any part splits it. */
#ifndef SIM_MACHINE_HUGE_PAGES_H
#define SIM_MACHINE_HUGE_PAGES_H

#include "sim/machine/spec.h"

enum { HUGE_PAGE_PAGES = 512 };

struct span {
    uint16_t resident_pages;
    bool is_allowed, is_huge;
};

struct huge_pages {
    enum huge_page_policy policy;
    struct span *spans;
    uint64_t span_count; /* 0 if the policy is never */
    uint64_t count;      /* of the spans that are huge pages now */
};

struct huge_pages huge_pages_create(enum huge_page_policy policy, uint64_t page_count);
void huge_pages_free(struct huge_pages *huge);

/* For a new anonymous mapping, and for madvise. */
void huge_pages_map(struct huge_pages *huge, uint64_t address, uint64_t bytes);
void huge_pages_advise(struct huge_pages *huge, uint64_t address, uint64_t bytes, bool wants);

/* For a page that is not in memory and now must be. Returns whether its whole span comes with it.
 */
bool take_huge_page(struct huge_pages *huge, uint64_t page);

void note_page_moved_in(struct huge_pages *huge, uint64_t page);
void note_page_dropped(struct huge_pages *huge, uint64_t page);

static inline bool is_in_huge_page(const struct huge_pages *huge, uint64_t page)
{
    return page / HUGE_PAGE_PAGES < huge->span_count && huge->spans[page / HUGE_PAGE_PAGES].is_huge;
}

#endif
