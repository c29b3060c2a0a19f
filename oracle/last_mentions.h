/* A trace with no frees never says that it is done with an object. So a pass ahead of the oracles'
 * finds out, for each *span* of allocations, which objects no later event names. */
#ifndef ORACLE_LAST_MENTIONS_H
#define ORACLE_LAST_MENTIONS_H

#include "support/buckets.h"
#include "support/input.h"

/* Span k has the clocks from k times this, and the objects born at them. */
enum { SPAN_CLOCKS = 1 << 17 };

struct last_mentions {
    bool are_known;
    struct buckets by_span;
};

/* Reads a binary trace, which may be unsound, and rewinds it. It stops at a `free` or a `realloc`,
 * and they are then not known. */
struct last_mentions find_last_mentions(struct input *input);

/* Calls `retire` for each object whose last mention is in this span, which is not the last. */
void visit_last_mentions(struct last_mentions *mentions, uint32_t span,
                         void (*retire)(void *context, uint32_t object), void *context);

void last_mentions_free(struct last_mentions *mentions);

#endif
