/* The bytes of an object that take memory. A page of a large object takes none until it is written.
 * Pages are counted from the object's start, since where it lies depends on the manager. */
#ifndef SIM_SURVEY_TOUCHED_H
#define SIM_SURVEY_TOUCHED_H

#include "support/bits.h"
#include "support/memory.h"

#include <glib.h>

enum { TOUCHED_PAGE = 4096 };

struct touched {
    uint64_t size, bytes;
    uint64_t *pages; /* a bit for each that is written; null while all of the object counts */
};

/* A smaller object shares its pages with its neighbours. */
static inline struct touched nothing_touched(uint64_t size)
{
    if (size < TOUCHED_PAGE)
        return (struct touched){size, size};
    return (struct touched){size, 0, g_new0(uint64_t, divide_up(size, 64 * TOUCHED_PAGE))};
}

static inline void set_pages(struct touched *touched, uint64_t first, uint64_t end, bool value)
{
    uint64_t last = divide_up(touched->size, TOUCHED_PAGE) - 1;
    bool last_changes = end > last && is_set(touched->pages, last) != value;
    uint64_t were_set = fill_bits(touched->pages, first, end - first, value);
    uint64_t change = (value ? end - first - were_set : were_set) * TOUCHED_PAGE -
                      (last_changes ? (last + 1) * TOUCHED_PAGE - touched->size : 0);
    touched->bytes += value ? change : -change;
}

static inline void touch_range(struct touched *touched, uint64_t offset, uint64_t bytes)
{
    if (!touched->pages || !bytes)
        return;
    set_pages(touched, offset / TOUCHED_PAGE, divide_up(offset + bytes, TOUCHED_PAGE), true);
    if (touched->bytes == touched->size)
        g_clear_pointer(&touched->pages, g_free);
}

static inline void discard_range(struct touched *touched, uint64_t offset, uint64_t bytes)
{
    uint64_t first = divide_up(offset, TOUCHED_PAGE);
    uint64_t end = (offset + bytes) / TOUCHED_PAGE;
    if (first >= end || touched->size < TOUCHED_PAGE)
        return;
    if (!touched->pages) {
        *touched = nothing_touched(touched->size);
        set_pages(touched, 0, divide_up(touched->size, TOUCHED_PAGE), true);
    }
    set_pages(touched, first, end, false);
}

/* A realloc may move pages and not copy them, so those that were never written stay so. */
static inline void inherit_touched(struct touched *touched, const struct touched *old)
{
    uint64_t copied = MIN(touched->size, old->size);
    if (!old->pages) {
        touch_range(touched, 0, copied);
        return;
    }
    uint64_t end = divide_up(copied, TOUCHED_PAGE);
    for (uint64_t page = 0; (page = find_bit(old->pages, page, end, true)) < end; page++)
        touch_range(touched, page * TOUCHED_PAGE, 1);
}

#endif
