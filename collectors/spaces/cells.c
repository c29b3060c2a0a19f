#include "collectors/spaces/cells.h"

#include <glib.h>

/* BLOCK_FREE of a block that is not current: its free cells' count above the first one's offset;
 * or, until it is swept, UNSWEPT plus the number of its marked cells. */
enum { COUNT_SHIFT = 16, OFFSET_MASK = (1 << COUNT_SHIFT) - 1 };
#define UNSWEPT UINT32_C(0xffff0000)

/* Cells over the usual limit get blocks of twice the largest size, so that each holds at least
 * three. */
enum { LARGEST_BLOCK_SHIFT = 15, GEOMETRIC_BLOCK_SHIFT = 14, OCCUPANCY_RANKS = 64 };

/* Every word up to 128 bytes, then four sizes to each doubling. */
static uint32_t next_cell_size(uint32_t bytes)
{
    return bytes + (bytes < 128 ? WORD_BYTES : (1U << (31 - __builtin_clz(bytes))) / 4);
}

static uint32_t next_geometric_size(uint32_t bytes)
{
    uint32_t next = bytes + MAX(bytes / 8 / WORD_BYTES, 1) * WORD_BYTES;
    return bytes < ARRAYLET_BYTES ? MIN(next, ARRAYLET_BYTES) : next;
}

/* A block under a page has to hold many cells to be worth its header; others hold a handful. */
static void choose_block_size(struct size_class *class, unsigned smallest, unsigned largest)
{
    for (class->block_shift = smallest;; class->block_shift++) {
        class->cells_per_block =
            ((1 << class->block_shift) - BLOCK_HEADER_BYTES) / class->cell_bytes;
        if (class->cells_per_block >= (class->block_shift < PAGE_SHIFT ? 60 : 7) ||
            class->block_shift == largest)
            return;
    }
}

void cells_start(struct cell_heap *heap, struct page_pool *pool, enum cell_kind kind,
                 uint32_t most_bytes)
{
    blocks_start(&heap->blocks, pool);
    if (kind != UNMARKED_CELLS) {
        uint64_t bytes_per_page = PAGE_BYTES / MARK_GRAIN / 8;
        heap->marks = heap->swept_marks = blocks_add_table(&heap->blocks, bytes_per_page);
        heap->spare_marks = blocks_add_table(&heap->blocks, bytes_per_page);
    }
    bool is_geometric = kind == GEOMETRIC_CELLS;
    for (uint32_t bytes = 0, words = 0; bytes < most_bytes; heap->class_count++) {
        g_assert(heap->class_count < MAX_SIZE_CLASSES);
        struct size_class *class = &heap->classes[heap->class_count];
        class->cell_bytes = bytes =
            MIN(is_geometric ? next_geometric_size(bytes) : next_cell_size(bytes), most_bytes);
        if (is_geometric)
            choose_block_size(class, GEOMETRIC_BLOCK_SHIFT, GEOMETRIC_BLOCK_SHIFT);
        else
            choose_block_size(class, SMALLEST_BLOCK_SHIFT,
                              LARGEST_BLOCK_SHIFT + (bytes > USUAL_SMALL_BYTES));
        invariant(class->cells_per_block > 1 || is_geometric);
        while (words * WORD_BYTES <= bytes && (bytes >= MARK_GRAIN || kind == UNMARKED_CELLS))
            heap->class_by_words[words++] = heap->class_count;
    }
}

static uint64_t tail_of(const struct size_class *class)
{
    return (1U << class->block_shift) - class->cells_per_block * class->cell_bytes;
}

static void release_block(struct cell_heap *heap, const struct size_class *class, address block)
{
    if (SIMULATED)
        heap->tail_bytes -= tail_of(class);
    block_release(&heap->blocks, block, class->block_shift);
}

static address last_cell(const struct size_class *class, address block)
{
    return block + BLOCK_HEADER_BYTES + (class->cells_per_block - 1) * class->cell_bytes;
}

/* Links a new block's cells into a list, from the top down so that allocation goes up the block. */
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

/* Sweeps a block: links its unmarked cells into a list, lowest first. */
static address thread_unmarked_cells(struct cell_heap *heap, const struct size_class *class,
                                     address block)
{
    struct arena *arena = heap->blocks.arena;
    count_many(arena, CELL_SWEEP, class->cells_per_block);
    address list = 0;
    address step = class->cell_bytes;
    for (address cell = last_cell(class, block); cell >= block + BLOCK_HEADER_BYTES;) {
        uint32_t marks = load32(arena, mark_word(heap, heap->swept_marks, cell));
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

bool cells_refill(struct cell_heap *heap, struct size_class *class, bool overdraws)
{
    struct arena *arena = heap->blocks.arena;
    invariant(!class->free);
    count_one(arena, CELL_REFILL);
    address block = class->waiting;
    if (block) {
        block_list_remove(&heap->blocks, &class->waiting, block);
        uint32_t state = load32(arena, block + BLOCK_FREE);
        class->free = state >= UNSWEPT ? thread_unmarked_cells(heap, class, block)
                                       : block + (state & OFFSET_MASK);
    } else {
        block = block_acquire(&heap->blocks, class->block_shift, overdraws);
        if (!block)
            return false;
        store32(arena, block + BLOCK_CLASS, class - heap->classes);
        if (heap->unsurveyed)
            store32(arena, block + BLOCK_PREVIOUS, heap->survey_tag);
        if (SIMULATED)
            heap->tail_bytes += tail_of(class);
        class->free = thread_all_cells(arena, class, block);
    }
    store32(arena, block + BLOCK_FREE, 0); /* it will be full when it stops being current */
    class->current = block;
    return true;
}

void cell_free_elsewhere(struct cell_heap *heap, struct size_class *class, address block,
                         address cell)
{
    struct arena *arena = heap->blocks.arena;
    count_one(arena, CELL_FREE_ELSEWHERE);
    uint32_t state = load32(arena, block + BLOCK_FREE);
    if (state >= UNSWEPT)
        return; /* the sweep will find it, as the caller has unmarked it */
    uint32_t count = (state >> COUNT_SHIFT) + 1;
    invariant(count <= class->cells_per_block && block != class->current);
    store64(arena, cell, state ? block + (state & OFFSET_MASK) : 0);
    store32(arena, block + BLOCK_FREE, count << COUNT_SHIFT | (cell - block));
    if (count == 1) {
        block_list_push(&heap->blocks, &class->waiting, block);
    } else if (count == class->cells_per_block) {
        block_list_remove(&heap->blocks, &class->waiting, block);
        release_block(heap, class, block);
    }
}

void cells_clear_marks(struct cell_heap *heap)
{
    heap->marks = heap->spare_marks;
}

/* Counts the block's new marks, and clears any old ones. */
static unsigned count_marks(struct cell_heap *heap, address block, unsigned shift, bool has_old)
{
    struct arena *arena = heap->blocks.arena;
    count_one(arena, BLOCK_SURVEY);
    count_many(arena, MARK_WORD, (1 << shift) / MARK_WORD_SPAN);
    unsigned marked = 0;
    for (address span = block; span < block + (1 << shift); span += MARK_WORD_SPAN) {
        marked += __builtin_popcount(load32(arena, mark_word(heap, heap->marks, span)));
        if (has_old)
            store32(arena, mark_word(heap, heap->spare_marks, span), 0);
    }
    return marked;
}

INLINE void survey(struct cell_heap *heap, address block, bool has_old_marks)
{
    struct block_heap *blocks = &heap->blocks;
    struct size_class *class = &heap->classes[load32(blocks->arena, block + BLOCK_CLASS)];
    unsigned marked = count_marks(heap, block, class->block_shift, has_old_marks);
    invariant(marked <= class->cells_per_block);
    if (SIMULATED)
        heap->taken_bytes += marked * class->cell_bytes;
    if (!marked) {
        release_block(heap, class, block);
    } else if (marked < class->cells_per_block) {
        store32(blocks->arena, block + BLOCK_FREE, UNSWEPT + marked);
        block_list_push(blocks, &class->waiting, block);
        heap->free_bytes += (class->cells_per_block - marked) * class->cell_bytes;
    } else {
        store32(blocks->arena, block + BLOCK_FREE, 0);
    }
}

void cells_start_survey(struct cell_heap *heap)
{
    for (struct size_class *class = heap->classes; class < heap->classes + heap->class_count;
         class++)
        class->free = class->current = class->waiting = 0;
    if (heap->swept_marks != heap->marks)
        heap->spare_marks = heap->swept_marks;
    heap->swept_marks = heap->marks;
    heap->free_bytes = heap->taken_bytes = 0;
    heap->unsurveyed = blocks_top(&heap->blocks);
    heap->survey_tag--; /* tags count down from the top, so none equals a link */
}

/* A survey goes from the top down, which leaves the lowest block first in each list, so that high
 * blocks empty in time. */
bool cells_survey_block(struct cell_heap *heap)
{
    address block = heap->unsurveyed = block_below(&heap->blocks, heap->unsurveyed);
    if (block && load32(heap->blocks.arena, block + BLOCK_PREVIOUS) != heap->survey_tag)
        survey(heap, block, true);
    return block;
}

uint64_t cells_release_unmarked(struct cell_heap *heap)
{
    bool has_old_marks = heap->swept_marks != heap->marks;
    cells_start_survey(heap);
    while ((heap->unsurveyed = block_below(&heap->blocks, heap->unsurveyed)))
        survey(heap, heap->unsurveyed, has_old_marks);
    return heap->free_bytes;
}

static unsigned marked_cells(struct cell_heap *heap, address block)
{
    count_one(heap->blocks.arena, BLOCK_RANK);
    invariant(peek32(heap->blocks.arena, block + BLOCK_FREE) >= UNSWEPT);
    return load32(heap->blocks.arena, block + BLOCK_FREE) - UNSWEPT;
}

/* A bucket sort by occupancy finds the densest rank that must be emptied, and how many of its
 * blocks. */
uint64_t cells_pick_sparse(struct cell_heap *heap, struct size_class *class, uint64_t most,
                           address *emptying)
{
    struct block_heap *blocks = &heap->blocks;
    uint64_t by_rank[OCCUPANCY_RANKS] = {0};
    uint64_t free_cells = 0;
    for (address block = class->waiting; block; block = block_next(blocks, block)) {
        unsigned marked = marked_cells(heap, block);
        by_rank[marked * OCCUPANCY_RANKS / class->cells_per_block]++;
        free_cells += class->cells_per_block - marked;
    }
    uint64_t count = MIN(free_cells / class->cells_per_block, most);
    if (!emptying || !count)
        return count;

    unsigned densest = 0;
    uint64_t of_densest = count;
    while (of_densest > by_rank[densest])
        of_densest -= by_rank[densest++];
    for (address block = class->waiting, next; block; block = next) {
        next = block_next(blocks, block);
        unsigned rank = marked_cells(heap, block) * OCCUPANCY_RANKS / class->cells_per_block;
        if (rank > densest || (rank == densest && !of_densest))
            continue;
        of_densest -= rank == densest;
        block_list_remove(blocks, &class->waiting, block);
        block_list_push(blocks, emptying, block);
        store32(blocks->arena, block + BLOCK_FREE, BEING_EMPTIED);
    }
    return count;
}

void cells_census(const struct cell_heap *heap, struct census *census)
{
    const struct region *region = &heap->blocks.region;
    census_add_blocks(census, region_bytes(region), (int64_t)heap->taken_bytes,
                      (int64_t)heap->tail_bytes, region_untouched_bytes(region));
}
