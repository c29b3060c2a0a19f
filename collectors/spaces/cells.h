/* Segregated free lists, after MMTk's: by default 40 size classes up to 8 KB, each block holding
 * cells of one class. A class allocates from its current block, last freed cell first. Cells come
 * back one by one through cell_free, or wholesale through marks and lazy sweeping; an empty block
 * is released at once either way. Metronome's variant has classes an eighth apart, all in blocks of
 * 16 KB. */
#ifndef COLLECTORS_SPACES_CELLS_H
#define COLLECTORS_SPACES_CELLS_H

#include "collectors/spaces/blocks.h"
#include "collectors/spaces/large.h"

enum {
    MAX_SIZE_CLASSES = 56,
    ARRAYLET_BYTES = 2040, /* a geometric class: eight cells and a header fill a block */
    MARK_GRAIN = 16        /* one mark bit for so many bytes, so marked cells are no smaller */
};

struct size_class {
    address free; /* the current block's list */
    address current;
    address waiting; /* list of blocks that have free cells or are yet to be swept */
    uint32_t cell_bytes;
    uint16_t block_shift, cells_per_block;
};

struct cell_heap {
    struct size_class classes[MAX_SIZE_CLASSES];
    uint8_t class_by_words[MOST_SMALL_BYTES / WORD_BYTES + 1];
    struct block_heap blocks;

    /* Sweeping reads the last collection's marks while a collection, which may allocate, sets new
     * ones. Between collections the two are the same, and the spare table is clear. */
    address marks, swept_marks, spare_marks;

    unsigned class_count;
    address unsurveyed;  /* a survey has yet to see the blocks below this */
    uint32_t survey_tag; /* marks the blocks acquired during the survey, which it skips */
    uint64_t free_bytes; /* of the free cells that the last survey left in blocks */
    uint64_t taken_bytes, tail_bytes; /* for the census: cells in use; headers and ends of blocks */
};

enum cell_kind { UNMARKED_CELLS, MARKED_CELLS, GEOMETRIC_CELLS };

/* Makes size classes for objects of up to `most_bytes`, a whole number of words. */
void cells_start(struct cell_heap *heap, struct page_pool *pool, enum cell_kind kind,
                 uint32_t most_bytes);

/* Finds the class a free cell. Unless `overdraws`, it returns false if the budget forbids that. */
bool cells_refill(struct cell_heap *heap, struct size_class *class, bool overdraws);

/* Frees a cell of a block that is not its class's current one. */
void cell_free_elsewhere(struct cell_heap *heap, struct size_class *class, address block,
                         address cell);

/* Starts a full collection's marks in the spare table, so that the old ones still guide sweeping.
 */
void cells_clear_marks(struct cell_heap *heap);

/* Makes every unmarked cell free. Returns the bytes of those that are left in blocks. */
uint64_t cells_release_unmarked(struct cell_heap *heap);

/* Starts a *survey*, which does the work of cells_release_unmarked in steps, so that the program
 * can allocate between them. */
void cells_start_survey(struct cell_heap *heap);

/* Makes the unmarked cells of the survey's next block free. Returns false if there is none left. */
bool cells_survey_block(struct cell_heap *heap);

/* After a survey: moves to `emptying` the class's sparsest blocks, as many as its other blocks have
 * room for and at most `most`, and returns their number. With a null list it only counts them. */
uint64_t cells_pick_sparse(struct cell_heap *heap, struct size_class *class, uint64_t most,
                           address *emptying);

void cells_census(const struct cell_heap *heap, struct census *census);

/* BLOCK_FREE of a block that cells_pick_sparse has picked. */
#define BEING_EMPTIED UINT32_MAX

INLINE struct size_class *class_for(struct cell_heap *heap, uint64_t bytes)
{
    invariant(bytes % WORD_BYTES == 0 && bytes <= heap->classes[heap->class_count - 1].cell_bytes);
    return &heap->classes[heap->class_by_words[bytes / WORD_BYTES]];
}

INLINE address cell_take(struct arena *arena, struct cell_heap *heap, struct size_class *class)
{
    if (SIMULATED)
        heap->taken_bytes += class->cell_bytes;
    address cell = class->free;
    invariant(cell > class->current && cell - class->current < 1U << class->block_shift);
    invariant((cell - class->current - BLOCK_HEADER_BYTES) % class->cell_bytes == 0);
    class->free = load64(arena, cell);
    return cell;
}

INLINE void cell_free(struct cell_heap *heap, address cell)
{
    struct arena *arena = heap->blocks.arena;
    count_one(arena, CELL_FREE);
    address block = block_of(&heap->blocks, cell);
    struct size_class *class = &heap->classes[load32(arena, block + BLOCK_CLASS)];
    invariant((cell - block - BLOCK_HEADER_BYTES) % class->cell_bytes == 0);
    if (SIMULATED)
        heap->taken_bytes -= class->cell_bytes;
    if (block == class->current) {
        store64(arena, cell, class->free);
        class->free = cell;
    } else {
        cell_free_elsewhere(heap, class, block, cell);
    }
}

enum { MARK_WORD_SPAN = 32 * MARK_GRAIN };

INLINE address mark_word(const struct cell_heap *heap, address table, address cell)
{
    invariant(table && cell >= heap->blocks.region.base && cell < blocks_top(&heap->blocks));
    return table + (cell - heap->blocks.region.base) / MARK_WORD_SPAN * sizeof(uint32_t);
}

INLINE uint32_t mark_bit(address cell)
{
    return 1U << cell / MARK_GRAIN % 32;
}

/* Marks the cell, and returns whether it was unmarked. */
INLINE bool cell_mark(struct arena *arena, struct cell_heap *heap, address cell)
{
    address at = mark_word(heap, heap->marks, cell);
    uint32_t word = load32(arena, at);
    if (word & mark_bit(cell))
        return false;
    store32(arena, at, word | mark_bit(cell));
    return true;
}

INLINE void cell_unmark(struct arena *arena, struct cell_heap *heap, address cell)
{
    address at = mark_word(heap, heap->marks, cell);
    invariant(peek32(arena, at) & mark_bit(cell));
    store32(arena, at, load32(arena, at) & ~mark_bit(cell));
}

#endif
