#include "allocators/cells.h"

/* BLOCK_FREE of a block that is not current: its free cells' count above the first one's offset. */
enum { COUNT_SHIFT = 16, OFFSET_MASK = (1 << COUNT_SHIFT) - 1 };
#define UNSWEPT UINT32_MAX

/* Every word up to 128 bytes, then four sizes to each doubling. */
static uint32_t next_cell_size(uint32_t bytes)
{
    return bytes + (bytes < 128 ? WORD_BYTES : (1U << (31 - __builtin_clz(bytes))) / 4);
}

/* A block under a page has to hold many cells to be worth its header; others hold a handful. */
static void choose_block_size(struct size_class *class)
{
    for (class->block_shift = SMALLEST_BLOCK_SHIFT;; class->block_shift++) {
        class->cells_per_block =
            ((1 << class->block_shift) - BLOCK_HEADER_BYTES) / class->cell_bytes;
        if (class->cells_per_block >= (class->block_shift < PAGE_SHIFT ? 60 : 7) ||
            class->block_shift == LARGEST_BLOCK_SHIFT)
            return;
    }
}

void cells_start(struct cell_space *space, struct page_pool *pool, bool has_marks)
{
    blocks_start(&space->blocks, pool);
    if (has_marks) {
        uint64_t bytes_per_page = PAGE_BYTES / MARK_GRAIN / 8;
        space->marks = space->swept_marks = blocks_add_table(&space->blocks, bytes_per_page);
        space->spare_marks = blocks_add_table(&space->blocks, bytes_per_page);
    }
    uint32_t bytes = 0;
    uint32_t words = 0;
    for (unsigned index = 0; index < SIZE_CLASSES; index++) {
        space->classes[index].cell_bytes = bytes = next_cell_size(bytes);
        choose_block_size(&space->classes[index]);
        while (words * WORD_BYTES <= bytes && (bytes >= MARK_GRAIN || !has_marks))
            space->class_by_words[words++] = index;
    }
}

static address last_cell(const struct size_class *class, address block)
{
    return block + BLOCK_HEADER_BYTES + (class->cells_per_block - 1) * class->cell_bytes;
}

/* Both go down the block, so that allocation goes up it. */
static address thread_all_cells(struct arena *arena, const struct size_class *class, address block)
{
    count_many(arena, CELL_THREAD, class->cells_per_block);
    address list = 0;
    for (address cell = last_cell(class, block), step = class->cell_bytes;
         cell >= block + BLOCK_HEADER_BYTES; cell -= step) {
        store64(arena, cell, list);
        list = cell;
    }
    return list;
}

static address thread_unmarked_cells(struct cell_space *space, const struct size_class *class,
                                     address block)
{
    struct arena *arena = space->blocks.arena;
    count_many(arena, CELL_SWEEP, class->cells_per_block);
    address list = 0;
    address step = class->cell_bytes;
    for (address cell = last_cell(class, block); cell >= block + BLOCK_HEADER_BYTES;) {
        uint32_t marks = load32(arena, mark_word(space, space->swept_marks, cell));
        for (address floor = cell & -(address)MARK_WORD_SPAN;
             cell >= floor && cell >= block + BLOCK_HEADER_BYTES; cell -= step) {
            if (!(marks & mark_bit(cell))) {
                store64(arena, cell, list);
                list = cell;
            }
        }
    }
    return list;
}

bool cells_refill(struct cell_space *space, struct size_class *class, bool overdraws)
{
    struct arena *arena = space->blocks.arena;
    count_one(arena, CELL_REFILL);
    address block = class->waiting;
    if (block) {
        block_list_remove(&space->blocks, &class->waiting, block);
        uint32_t state = load32(arena, block + BLOCK_FREE);
        class->free = state == UNSWEPT ? thread_unmarked_cells(space, class, block)
                                       : block + (state & OFFSET_MASK);
    } else {
        block = block_acquire(&space->blocks, class->block_shift, overdraws);
        if (!block)
            return false;
        store32(arena, block + BLOCK_CLASS, class - space->classes);
        class->free = thread_all_cells(arena, class, block);
    }
    store32(arena, block + BLOCK_FREE, 0); /* it will be full when it stops being current */
    class->current = block;
    return true;
}

void cell_free_elsewhere(struct cell_space *space, struct size_class *class, address block,
                         address cell)
{
    struct arena *arena = space->blocks.arena;
    count_one(arena, CELL_FREE_ELSEWHERE);
    uint32_t state = load32(arena, block + BLOCK_FREE);
    if (state == UNSWEPT)
        return; /* the sweep will find it, as the caller has unmarked it */
    uint32_t count = (state >> COUNT_SHIFT) + 1;
    store64(arena, cell, state ? block + (state & OFFSET_MASK) : 0);
    store32(arena, block + BLOCK_FREE, count << COUNT_SHIFT | (cell - block));
    if (count == 1) {
        block_list_push(&space->blocks, &class->waiting, block);
    } else if (count == class->cells_per_block) {
        block_list_remove(&space->blocks, &class->waiting, block);
        block_release(&space->blocks, block, class->block_shift);
    }
}

void cells_clear_marks(struct cell_space *space)
{
    space->marks = space->spare_marks;
}

/* Counts the block's new marks, and clears any old ones. */
static unsigned survey(struct cell_space *space, address block, unsigned shift)
{
    struct arena *arena = space->blocks.arena;
    count_one(arena, BLOCK_SURVEY);
    count_many(arena, MARK_WORD, (1 << shift) / MARK_WORD_SPAN);
    unsigned marked = 0;
    for (address span = block; span < block + (1 << shift); span += MARK_WORD_SPAN) {
        marked += __builtin_popcount(load32(arena, mark_word(space, space->marks, span)));
        if (space->swept_marks != space->marks)
            store32(arena, mark_word(space, space->swept_marks, span), 0);
    }
    return marked;
}

uint64_t cells_release_unmarked(struct cell_space *space)
{
    uint64_t free_bytes = 0;
    struct block_space *blocks = &space->blocks;
    for (struct size_class *class = space->classes; class < space->classes + SIZE_CLASSES; class ++)
        class->free = class->current = class->waiting = 0;

    /* Going down leaves the lowest block first in each list, so high ones drain. */
    for (address block = blocks_top(blocks); (block = block_below(blocks, block));) {
        struct size_class *class = &space->classes[load32(blocks->arena, block + BLOCK_CLASS)];
        unsigned marked = survey(space, block, class->block_shift);
        if (!marked) {
            block_release(blocks, block, class->block_shift);
        } else if (marked < class->cells_per_block) {
            store32(blocks->arena, block + BLOCK_FREE, UNSWEPT);
            block_list_push(blocks, &class->waiting, block);
            free_bytes += (class->cells_per_block - marked) * class->cell_bytes;
        } else {
            store32(blocks->arena, block + BLOCK_FREE, 0);
        }
    }
    if (space->swept_marks != space->marks)
        space->spare_marks = space->swept_marks;
    space->swept_marks = space->marks;
    return free_bytes;
}
