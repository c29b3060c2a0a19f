#include "sim/machine/huge_pages.h"

#include "support/memory.h"

#include <glib.h>

enum { SPAN_BYTES = HUGE_PAGE_PAGES * PAGE_BYTES };

struct huge_pages huge_pages_create(enum huge_page_policy policy, uint64_t page_count)
{
    uint64_t count = policy == HUGE_NEVER ? 0 : page_count / HUGE_PAGE_PAGES;
    return (struct huge_pages){policy, memory_reserve(count * sizeof(struct span)), count};
}

void huge_pages_free(struct huge_pages *huge)
{
    memory_release(huge->spans, huge->span_count * sizeof(struct span));
}

/* A span that the range only cuts into is no longer one mapping. */
void huge_pages_advise(struct huge_pages *huge, uint64_t address, uint64_t bytes, bool wants)
{
    uint64_t end = MIN(divide_up(address + bytes, SPAN_BYTES), huge->span_count);
    for (uint64_t index = address / SPAN_BYTES; bytes && index < end; index++) {
        bool allows =
            wants && index * SPAN_BYTES >= address && (index + 1) * SPAN_BYTES <= address + bytes;
        if (huge->spans[index].is_allowed != allows) /* so that the table stays sparse */
            huge->spans[index].is_allowed = allows;
    }
}

void huge_pages_map(struct huge_pages *huge, uint64_t address, uint64_t bytes)
{
    huge_pages_advise(huge, address, bytes, huge->policy == HUGE_ALWAYS);
}

static struct span *span_of(struct huge_pages *huge, uint64_t page)
{
    return page / HUGE_PAGE_PAGES < huge->span_count ? &huge->spans[page / HUGE_PAGE_PAGES] : NULL;
}

bool take_huge_page(struct huge_pages *huge, uint64_t page)
{
    struct span *span = span_of(huge, page);
    if (!span)
        return false;
    span->is_huge = span->is_allowed && !span->resident_pages;
    span->resident_pages += span->is_huge ? HUGE_PAGE_PAGES : 1;
    huge->count += span->is_huge;
    return span->is_huge;
}

void note_page_moved_in(struct huge_pages *huge, uint64_t page)
{
    struct span *span = span_of(huge, page);
    if (span)
        span->resident_pages++;
}

void note_page_dropped(struct huge_pages *huge, uint64_t page)
{
    struct span *span = span_of(huge, page);
    if (!span)
        return;
    huge->count -= span->is_huge;
    span->is_huge = false;
    span->resident_pages--;
}
