/* What one pass over a trace learns of each object: its death under each oracle, and when the
 * program holds it. Memory follows the number of objects and links, not of accesses. */
#ifndef ORACLE_HISTORY_H
#define ORACLE_HISTORY_H

#include "oracle/fields.h"
#include "oracle/oracle.h"
#include "oracle/teardowns.h"
#include "support/input.h"
#include "traces/event.h"

#include <glib.h>

/* The part that events touch. All times are clocks. */
struct object_state {
    uint32_t last_use;
    uint32_t left_root;    /* when it last left a root slot; NEVER if it ends in one */
    uint32_t lost_pointer; /* when a pointer to it was last overwritten */
    union {
        uint32_t held_since;
        uint32_t last_need; /* set by the tape writer: the last use that is not its teardown */
    };
    uint32_t root_count;
    uint32_t slot; /* set by the tape writer */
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
    uint32_t objects, objects_before_begin;
};

static inline uint64_t total_events(const struct trace_totals *totals)
{
    uint64_t sum = 0;
    for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
        sum += totals->events[kind];
    return sum;
}

static inline bool has_frees(const struct trace_totals *totals)
{
    return totals->events[EVENT_FREE] || totals->events[EVENT_REALLOC];
}

struct history {
    const char *trace_name;            /* for messages */
    ARRAY(struct object_state) states; /* by object, like the records */
    ARRAY(struct object_record) records;
    ARRAY(struct hold) holds; /* index 0 ends a list */
    ARRAY(struct forgotten) forgotten;
    struct field_pool pool; /* as the fields are at the end */
    struct teardowns teardowns;
    struct trace_totals totals;
    GPtrArray *classes; /* of struct object_class, by number less one */
    GPtrArray *sites;   /* their names, likewise */
    GString *notes;     /* a line each */
};

/* `input` is a binary trace. */
struct history history_read(struct input *input);
void history_free(struct history *history);

/* Gives a realloc's new object the pointers of the old one that fit. */
void history_copy_pointers(struct history *history, uint32_t object, uint32_t old);

static inline struct field_cursor all_fields(const struct history *history, uint32_t object)
{
    return fields_in(&history->pool, history->states.items[object].fields, 0,
                     history->records.items[object].bytes);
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
