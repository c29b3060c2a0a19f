#include "oracle/fields.h"

#include "support/fail.h"

static uint32_t add_node(struct field_pool *pool, uint64_t cells)
{
    uint64_t first = pool->cells.count ? pool->cells.count : NODE_UNIT;
    if (first / NODE_UNIT > UINT32_MAX)
        fail("the trace's pointer fields exceed the limit of 64 GB");
    pool->cells.count = first + align_up(cells, NODE_UNIT);
    array_reserve(pool->cells, pool->cells.count);
    return first / NODE_UNIT;
}

uint32_t *field_at(struct field_pool *pool, struct field_tree *tree, uint64_t object_bytes,
                   uint64_t offset)
{
    if (!tree->root) {
        uint64_t last_word = (object_bytes - 1) >> pool->pointer_shift;
        while (last_word >> tree->root_shift >= FANOUT)
            tree->root_shift += FANOUT_BITS;
        tree->root = add_node(pool, (last_word >> tree->root_shift) + 1);
    }
    uint64_t word = offset >> pool->pointer_shift;
    uint32_t node = tree->root;
    for (unsigned shift = tree->root_shift; shift; shift -= FANOUT_BITS) {
        if (!*field_cell(pool, node, word >> shift)) {
            uint32_t child = add_node(pool, FANOUT);
            *field_cell(pool, node, word >> shift) = child;
        }
        node = *field_cell(pool, node, word >> shift);
    }
    return field_cell(pool, node, word);
}
