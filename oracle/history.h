/* What one pass over a trace learns of each object: its death under each oracle, and when the
 * program holds it. Memory follows the number of objects and links, not of accesses. */
#ifndef ORACLE_HISTORY_H
#define ORACLE_HISTORY_H

#include "oracle/fields.h"
#include "oracle/oracle.h"
#include "oracle/teardowns.h"
#include "support/input.h"
#include "support/number_map.h"
#include "traces/event.h"

#include <glib.h>

/* The part that events touch. All times are clocks. */
struct object_state {
    uint32_t last_use;
    uint32_t left_root;    /* when it last left a root slot; NEVER if it ends in one */
    uint32_t lost_pointer; /* when a pointer to it was last overwritten */
    uint32_t held_since;
    uint32_t root_count;
    struct field_tree fields;
};

struct object_record {
    uint64_t bytes;
    uint32_t reach, program;
    uint32_t site;
    uint32_t first_hold; /* of the holds that start at this object's birth clock */
};

/* The object is a root of any collection at a clock from the hold's start to before `until`. */
struct hold {
    uint32_t object, until;
    uint32_t next;
};

/* A pointer that a `forget` erased. */
struct forgotten {
    uint32_t clock, source, target;
    uint64_t offset;
};

struct trace_totals {
    uint64_t events[EVENT_KINDS]; /* 0 for declarations */
    uint64_t allocated_bytes, instructions, threads;
    uint64_t header_bytes, pointer_bytes;
    uint64_t lowest_pointer_offset;
    uint64_t instructions_before_begin;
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
    const char *trace_name;            /* for messages */
    ARRAY(struct object_state) states; /* by object, like the records */
    ARRAY(struct object_record) records;
    ARRAY(struct hold) holds; /* index 0 ends a list */
    ARRAY(struct forgotten) forgotten;
    struct field_pool pool; /* as the fields are at the end */
    struct teardowns teardowns;
    struct number_map threads;  /* from a thread's number to its place in `last_turns`, plus 1 */
    ARRAY(uint64_t) last_turns; /* which `thread` event, counted from 1, names it last */
    struct trace_totals totals;
    GPtrArray *classes; /* of struct object_class, by number less one */
    GPtrArray *sites;   /* their names, likewise */
    GString *notes;     /* a line each */
};

/* `input` is a binary trace. */
struct history history_read(struct input *input);
void history_free(struct history *history);

static inline struct field_cursor all_fields(const struct history *history, uint32_t object)
{
    return fields_in(&history->pool, history->states.items[object].fields, 0,
                     history->records.items[object].bytes);
}

/* The fields of a realloc's old object that fit the new one. */
static inline struct field_cursor copied_fields(const struct history *history, uint32_t object,
                                                uint32_t old)
{
    uint64_t bytes = MIN(history->records.items[object].bytes, history->records.items[old].bytes);
    return fields_in(&history->pool, history->states.items[old].fields, 0,
                     bytes & -history->totals.pointer_bytes);
}

static inline uint32_t *history_field(struct history *history, uint32_t object, uint64_t offset)
{
    struct field_tree *tree = &history->states.items[object].fields;
    if (tree->root && !tree->root_shift)
        return field_cell(&history->pool, tree->root, offset >> history->pool.pointer_shift);
    return field_at(&history->pool, tree, history->records.items[object].bytes, offset);
}

static inline uint32_t needed_until(const struct object_state *state)
{
    return MAX(state->last_use, state->left_root);
}

static inline uint32_t death_time(const struct history *history, uint32_t object,
                                  enum oracle oracle)
{
    const struct object_record *record = &history->records.items[object];
    if (oracle == ORACLE_LIVE)
        return needed_until(&history->states.items[object]);
    return oracle == ORACLE_REACH ? record->reach : record->program;
}

#endif
