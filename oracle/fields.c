#include "oracle/fields.h"

#include "support/fail.h"

#include <string.h>

static uint32_t add_node(struct field_pool *pool, uint64_t cells)
{
    uint32_t *unused = &pool->unused[divide_up(cells, NODE_UNIT)];
    uint32_t node = *unused;
    if (node) {
        *unused = *field_cell(pool, node, 0);
        for (uint64_t cell = 0; cell < cells; cell += NODE_UNIT)
            memset(field_cell(pool, node, cell), 0, NODE_UNIT * sizeof(uint32_t));
        return node;
    }
    uint64_t first = pool->cells.count ? pool->cells.count : NODE_UNIT;
    if (first / NODE_UNIT > UINT32_MAX)
        fail("the live objects' pointer fields exceed the limit of 64 GB");
    pool->cells.count = first + align_up(cells, NODE_UNIT);
    array_reserve(pool->cells, pool->cells.count);
    return first / NODE_UNIT;
}

static uint64_t last_word_of(const struct field_pool *pool, uint64_t object_bytes)
{
    return (object_bytes - 1) >> pool->pointer_shift;
}

/* Only a root that is a leaf is cut to its object's size. */
static uint64_t root_cells(const struct field_pool *pool, struct field_tree tree,
                           uint64_t object_bytes)
{
    return tree.root_shift ? FANOUT : last_word_of(pool, object_bytes) + 1;
}

uint32_t *field_at(struct field_pool *pool, struct field_tree *tree, uint64_t object_bytes,
                   uint64_t offset)
{
    if (!tree->root) {
        while (last_word_of(pool, object_bytes) >> tree->root_shift >= FANOUT)
            tree->root_shift += FANOUT_BITS;
        tree->root = add_node(pool, root_cells(pool, *tree, object_bytes));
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

static void free_node(struct field_pool *pool, uint32_t node, unsigned shift, uint64_t cells)
{
    for (uint64_t cell = 0; shift && cell < cells; cell++)
        if (*field_cell(pool, node, cell))
            free_node(pool, *field_cell(pool, node, cell), shift - FANOUT_BITS, FANOUT);
    uint32_t *unused = &pool->unused[divide_up(cells, NODE_UNIT)];
    *field_cell(pool, node, 0) = *unused;
    *unused = node;
}

void fields_free(struct field_pool *pool, struct field_tree tree, uint64_t object_bytes)
{
    if (tree.root)
        free_node(pool, tree.root, tree.root_shift, root_cells(pool, tree, object_bytes));
}

void fields_resize(struct field_pool *pool, struct field_tree *tree, uint64_t object_bytes)
{
    while (tree->root && last_word_of(pool, object_bytes) >> tree->root_shift >= FANOUT) {
        uint32_t root = add_node(pool, FANOUT);
        *field_cell(pool, root, 0) = tree->root;
        *tree = (struct field_tree){root, tree->root_shift + FANOUT_BITS};
    }
}

/* The node's first word is `first`. Returns one more than the last linked word before `end`, or 0.
 */
static uint64_t end_in_node(const struct field_pool *pool, uint32_t node, unsigned shift,
                            uint64_t first, uint64_t end)
{
    uint64_t cells = divide_up(end - first, UINT64_C(1) << shift);
    for (uint64_t cell = cells < FANOUT ? cells : FANOUT; cell--;) {
        uint32_t child = *field_cell(pool, node, cell);
        uint64_t word = first + (cell << shift);
        uint64_t found = !child   ? 0
                         : !shift ? word + 1
                                  : end_in_node(pool, child, shift - FANOUT_BITS, word, end);
        if (found)
            return found;
    }
    return 0;
}

uint64_t end_of_fields(const struct field_pool *pool, struct field_tree tree, uint64_t bytes)
{
    uint64_t words = tree.root ? bytes >> pool->pointer_shift : 0;
    return end_in_node(pool, tree.root, tree.root_shift, 0, words) << pool->pointer_shift;
}

bool can_hand_over(const struct field_pool *pool, struct field_tree tree, uint64_t old_bytes,
                   uint64_t bytes)
{
    if (!is_resize(old_bytes, bytes))
        return false;
    struct field_cursor cut =
        fields_in(pool, tree, bytes, old_bytes > bytes ? old_bytes - bytes : 0);
    for (const uint32_t *field; (field = next_field(pool, &cut));)
        if (is_target(*field))
            return false;
    return true;
}
