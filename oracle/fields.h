/* The pointer fields of the objects of a trace. An object's fields are a radix tree over its
 * pointer-sized words, so memory follows the links made and not the objects' sizes. Most objects
 * fit one leaf. */
#ifndef ORACLE_FIELDS_H
#define ORACLE_FIELDS_H

#include "oracle/oracle.h"
#include "support/memory.h"

/* A field holds 0 if it never got a link, this if it did and is null now, or else its target. */
#define NULL_LINK UINT32_MAX

enum { FANOUT_BITS = 5, FANOUT = 1 << FANOUT_BITS, NODE_UNIT = 4 };

struct field_pool {
    ARRAY(uint32_t) cells; /* a node is named by its first cell / NODE_UNIT; 0 is no node */
    unsigned pointer_shift;
    uint32_t
        unused[FANOUT / NODE_UNIT + 1]; /* lists of nodes by their units, through first cells */
};

struct field_tree {
    uint32_t root;
    uint32_t root_shift; /* 0 if the root is a leaf */
};

static inline bool is_target(uint32_t field)
{
    return field && field != NULL_LINK;
}

/* Makes the field if need be. The result lasts until the next call. */
uint32_t *field_at(struct field_pool *pool, struct field_tree *tree, uint64_t object_bytes,
                   uint64_t offset);

void fields_free(struct field_pool *pool, struct field_tree tree, uint64_t object_bytes);

/* Makes the tree of a large object serve one of another size. */
void fields_resize(struct field_pool *pool, struct field_tree *tree, uint64_t object_bytes);

/* The offset just past the last field that ever got a link and starts below `bytes`, or 0. */
uint64_t end_of_fields(const struct field_pool *pool, struct field_tree tree, uint64_t bytes);

/* Visits the fields that ever got a link and overlap a range of bytes. */
struct field_cursor {
    struct field_tree tree;
    uint64_t next_word, end_word;
    uint64_t offset; /* of the field last found */
};

static inline struct field_cursor fields_in(const struct field_pool *pool, struct field_tree tree,
                                            uint64_t offset, uint64_t bytes)
{
    return (struct field_cursor){
        .tree = tree,
        .next_word = offset >> pool->pointer_shift,
        .end_word = tree.root && bytes ? ((offset + bytes - 1) >> pool->pointer_shift) + 1 : 0};
}

static inline uint32_t *field_cell(const struct field_pool *pool, uint32_t node, uint64_t index)
{
    return &pool->cells.items[(uint64_t)node * NODE_UNIT + index % FANOUT];
}

/* Returns null after the last. */
static inline __attribute__((always_inline)) uint32_t *next_field(const struct field_pool *pool,
                                                                  struct field_cursor *cursor)
{
    while (cursor->next_word < cursor->end_word) {
        uint64_t word = cursor->next_word;
        unsigned shift = cursor->tree.root_shift;
        uint32_t *cell = field_cell(pool, cursor->tree.root, word >> shift);
        while (shift && *cell) {
            shift -= FANOUT_BITS;
            cell = field_cell(pool, *cell, word >> shift);
        }
        cursor->next_word = ((word >> shift) + 1) << shift;
        if (*cell) {
            cursor->offset = word << pool->pointer_shift;
            return cell;
        }
    }
    return NULL;
}

/* The same as field_at, but quick for most objects. */
static inline uint32_t *make_field(struct field_pool *pool, struct field_tree *tree,
                                   uint64_t object_bytes, uint64_t offset)
{
    if (tree->root && !tree->root_shift)
        return field_cell(pool, tree->root, offset >> pool->pointer_shift);
    return field_at(pool, tree, object_bytes, offset);
}

/* The fields of a realloc's old object that fit the new one. */
static inline struct field_cursor copied_fields(const struct field_pool *pool,
                                                struct field_tree tree, uint64_t old_bytes,
                                                uint64_t bytes)
{
    return fields_in(pool, tree, 0,
                     (bytes < old_bytes ? bytes : old_bytes) >> pool->pointer_shift
                                                                    << pool->pointer_shift);
}

/* Whether a realloc is a resize that loses no pointer, so that the new object can take over the old
 * one's tree. */
bool can_hand_over(const struct field_pool *pool, struct field_tree tree, uint64_t old_bytes,
                   uint64_t bytes);

#endif
