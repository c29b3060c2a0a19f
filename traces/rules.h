/* What makes a sequence of events a sound trace, whatever format it came in. */
#ifndef TRACES_RULES_H
#define TRACES_RULES_H

#include "support/birth_table.h"
#include "traces/event.h"

#define MAX_CLASS_POINTERS ((MAX_TEXT_BYTES - sizeof(struct object_class)) / sizeof(uint32_t))

struct trace_rules {
    struct birth_table sizes;      /* of int64_t; -1 for null, and for objects that are gone */
    uint32_t gone;                 /* of those in the table */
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

/* Lets the rules forget an object that no later event names. */
void trace_rules_retire(struct trace_rules *rules, uint32_t object);

/* -1 if the object is null, freed or yet to be allocated. */
static inline int64_t size_of_object(const struct trace_rules *rules, uint32_t object)
{
    if (!birth_table_has(&rules->sizes, object))
        return -1;
    return ((const int64_t *)rules->sizes.items.items)[birth_table_index(&rules->sizes, object)];
}

/* True for most sound events, which then need no trace_rules_apply. */
static inline bool is_sound_access(const struct trace_rules *rules, const struct event *event)
{
    return event->kind <= EVENT_STORE && (event->offset | event->bytes) <= INT64_MAX / 2 &&
           (int64_t)(event->offset + event->bytes) <= size_of_object(rules, event->object);
}

#endif
