/* What makes a sequence of events a sound trace, whatever format it came in. */
#ifndef TRACES_RULES_H
#define TRACES_RULES_H

#include "support/memory.h"
#include "traces/event.h"

#include <stdbool.h>

#define MAX_CLASS_POINTERS ((MAX_TEXT_BYTES - sizeof(struct object_class)) / sizeof(uint32_t))

struct trace_rules {
    ARRAY(int64_t) sizes;          /* by object; -1 for null and for freed objects */
    ARRAY(uint64_t) class_reaches; /* the least size that holds each class's pointer fields */
    uint32_t clock;
    uint32_t site_count;
    uint64_t header_bytes, pointer_bytes;
    uint64_t instructions, allocated_bytes, nanoseconds, kernel_counts;
    uint64_t outside_bytes; /* the end of the highest `touch` */
    bool started, begun;
};

struct trace_rules trace_rules_start(void);
void trace_rules_free(struct trace_rules *rules);

/* Takes the event into account. Returns null, or the rule that it breaks. */
char *trace_rules_apply(struct trace_rules *rules, const struct event *event);

/* True for most sound events, which then need no trace_rules_apply. */
static inline bool is_sound_access(const struct trace_rules *rules, const struct event *event)
{
    return event->kind <= EVENT_STORE && event->object <= rules->clock &&
           (event->offset | event->bytes) <= INT64_MAX / 2 &&
           (int64_t)(event->offset + event->bytes) <= rules->sizes.items[event->object];
}

#endif
