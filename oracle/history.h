/* What one pass over a trace learns of each object: its death under each oracle, and when the
 * program holds it. Memory follows the live heap, since those findings go to the disk. */
#ifndef ORACLE_HISTORY_H
#define ORACLE_HISTORY_H

#include "oracle/fates.h"
#include "oracle/fields.h"
#include "support/input.h"
#include "support/number_map.h"
#include "traces/event.h"

#include <glib.h>

struct trace_totals {
    uint64_t events[EVENT_KINDS]; /* 0 for declarations */
    uint64_t allocated_bytes, instructions, threads;
    uint64_t header_bytes, pointer_bytes;
    uint64_t lowest_pointer_offset;
    uint64_t instructions_before_begin, bytes_before_begin;
    uint64_t outside_bytes; /* the end of the highest `touch` */
    uint32_t objects, objects_before_begin;
    bool has_frees; /* the program frees for itself, even if it never did */
};

static inline uint64_t total_events(const struct trace_totals *totals)
{
    uint64_t sum = 0;
    for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
        sum += totals->events[kind];
    return sum;
}

/* Measurement starts at the last of these events, if there are any. */
static inline uint64_t count_beginnings(const struct trace_totals *totals)
{
    return totals->events[EVENT_BEGIN] + totals->events[EVENT_FORK];
}

struct history {
    const char *trace_name; /* for messages */
    struct fates fates;
    struct number_map threads;  /* from a thread's number to its place in `last_turns`, plus 1 */
    ARRAY(uint64_t) last_turns; /* which `thread` event, counted from 1, names it last */
    struct trace_totals totals;
    GPtrArray *classes; /* of struct object_class, by number less one */
    GPtrArray *sites;   /* their names, likewise */
    GString *notes;     /* a line each */
};

/* An object, once all its events are past. */
struct outline {
    uint32_t object;
    uint32_t accesses;
    uint64_t bytes;
    const struct object_class *class; /* may be null */
    const struct field_pool *pool;
    struct field_tree fields;
    bool is_named_array; /* its site is the name of a Java array's class */
    bool creeps; /* it was resized by so little that to go through its fields would be quadratic */
};

/* Returns the `shape` for the object's fate. */
typedef uint32_t shape_finder(void *context, const struct outline *outline);

/* `input` is a binary trace, at its start. */
struct history history_read(struct input *input, shape_finder *find_shape, void *context);
void history_free(struct history *history);

#endif
