/* The objects whose deaths the oracles' pass has yet to settle, and the pointers between them.
 *
 * An object is *retired* once no later event can name it. It leaves the graph when no root and no
 * object that is not retired leads to it, since then nothing can change its deaths. */
#ifndef ORACLE_GRAPH_H
#define ORACLE_GRAPH_H

#include "oracle/fields.h"
#include "oracle/oracle.h"
#include "support/birth_table.h"

#include <glib.h>

/* All times are clocks. What an access needs comes first. */
struct node {
    uint64_t bytes : 60;
    uint64_t is_retired : 1;
    uint64_t is_named_array : 1; /* its site is the name of a Java array's class */
    uint64_t has_shape : 1;
    struct field_tree fields;
    uint64_t used_at; /* the bytes allocated by `last_use` */
    uint32_t last_use;
    uint32_t accesses;
    uint32_t left_root; /* when it last left a root slot; NEVER if it ends in one */
    uint32_t held_since;
    uint32_t root_count;
    uint32_t reached;  /* when it last lost a pointer to it; once that is settled, its `reach` */
    uint32_t incoming; /* no more pointers than this lead to it */
    uint32_t program;
    union {
        uint32_t class_number;
        uint32_t shape; /* if it `has_shape` */
    };
};

/* A pointer that a `forget` erased, when it was not known whether its source was still alive. */
struct forgotten {
    uint32_t clock, source, target;
    uint64_t offset;
};

struct graph {
    struct birth_table nodes; /* the first stands for null */
    struct field_pool pool;
    ARRAY(struct forgotten) forgotten; /* in order */
};

static inline struct node *node_at(const struct graph *graph, uint32_t index)
{
    return (struct node *)graph->nodes.items.items + index;
}

static inline struct node *node_of(const struct graph *graph, uint32_t object)
{
    return node_at(graph, birth_table_index(&graph->nodes, object));
}

static inline struct field_cursor all_fields(const struct graph *graph, const struct node *node)
{
    return fields_in(&graph->pool, node->fields, 0, node->bytes);
}

static inline uint32_t needed_until(const struct node *node)
{
    return MAX(node->last_use, node->left_root);
}

/* The last clock at which it is so far known to be reachable. */
static inline uint32_t stamp_of(const struct node *node)
{
    return MAX(needed_until(node), node->reached);
}

#endif
