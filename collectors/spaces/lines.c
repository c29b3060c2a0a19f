#include "collectors/spaces/lines.h"

/* BLOCK_FREE holds the last survey's holes above its live lines; BLOCK_CLASS, whether the block is
 * being evacuated. */
enum { HOLES_SHIFT = 16, TOP_RANK = BLOCK_LINES / 2 };

void lines_start(struct line_heap *heap, struct page_pool *pool)
{
    blocks_start(&heap->blocks, pool);
    heap->counts = blocks_add_table(&heap->blocks, PAGE_BYTES / LINE_BYTES);
}

static bool take_clean_block(struct line_heap *heap, struct hole *hole, bool overdraws)
{
    address block = block_acquire(&heap->blocks, LINE_BLOCK_SHIFT, overdraws);
    if (!block)
        return false;
    store32(heap->blocks.arena, block + BLOCK_FREE, 0);
    store32(heap->blocks.arena, block + BLOCK_CLASS, false);
    *hole = (struct hole){block + BLOCK_HEADER_BYTES, block + LINE_BLOCK_BYTES};
    return true;
}

/* The first line from `line` on that is free, or live; or the block's end. */
static address find_line(struct line_heap *heap, address line, address end, bool live)
{
    struct arena *arena = heap->blocks.arena;
    for (; line < end && (load8(arena, line_count_at(heap, line)) != 0) != live; line += LINE_BYTES)
        count_one(arena, LINE_SEARCH);
    return line;
}

static bool take_next_hole(struct line_heap *heap)
{
    address from = heap->hole.limit;
    for (address end = align_up(from, LINE_BLOCK_BYTES);; end = from + LINE_BLOCK_BYTES) {
        address start = find_line(heap, from, end, false);
        if (start < end) {
            count_one(heap->blocks.arena, HOLE);
            heap->hole.cursor = start + (start % LINE_BLOCK_BYTES ? 0 : BLOCK_HEADER_BYTES);
            heap->hole.limit = find_line(heap, start + LINE_BYTES, end, true);
            return true;
        }
        heap->hole = (struct hole){0};
        from = heap->recyclable;
        if (!from)
            return false;
        block_list_remove(&heap->blocks, &heap->recyclable, from);
    }
}

address lines_allocate_slowly(struct line_heap *heap, uint64_t bytes, bool overdraws)
{
    count_one(heap->blocks.arena, LINE_MISS);
    address object;
    if (bytes > LINE_BYTES && heap->hole.limit) {
        if ((object = hole_take(&heap->overflow, bytes)))
            return object;
        if (take_clean_block(heap, &heap->overflow, overdraws))
            return hole_take(&heap->overflow, bytes);
    }
    if (!take_next_hole(heap) && !take_clean_block(heap, &heap->hole, overdraws))
        return hole_take(&heap->overflow, bytes);
    object = hole_take(&heap->hole, bytes);
    return object ? object : lines_allocate_slowly(heap, bytes, overdraws);
}

static void drop_holes(struct line_heap *heap)
{
    heap->hole = heap->overflow = (struct hole){0};
    heap->recyclable = 0;
}

/* The higher, the sooner it is evacuated; 0 for never. Even full lines may be mostly dead. */
static unsigned rank_of(uint32_t state, bool emptiest)
{
    unsigned free_lines = BLOCK_LINES - (uint16_t)state;
    return emptiest ? 1 + free_lines * (TOP_RANK - 1) / BLOCK_LINES : state >> HOLES_SHIFT;
}

/* Goes down the ranks until their blocks' live lines no longer fit. Returns the rank that it
 * stopped at, and leaves in `spare_lines` the room for such blocks. */
static unsigned choose_lowest_rank(struct line_heap *heap, uint64_t *spare_lines, bool emptiest)
{
    uint64_t live_lines[TOP_RANK + 1] = {0};
    for (address block = blocks_top(&heap->blocks); (block = block_below(&heap->blocks, block));) {
        uint32_t state = load32(heap->blocks.arena, block + BLOCK_FREE);
        live_lines[rank_of(state, emptiest)] += (uint16_t)state;
    }
    unsigned rank = TOP_RANK;
    for (; rank > 1 && live_lines[rank] <= *spare_lines; rank--)
        *spare_lines -= live_lines[rank];
    return rank;
}

void lines_clear(struct line_heap *heap, uint64_t spare_bytes, bool emptiest)
{
    struct arena *arena = heap->blocks.arena;
    uint64_t spare_lines = spare_bytes / LINE_BLOCK_BYTES * BLOCK_LINES;
    unsigned lowest = spare_lines ? choose_lowest_rank(heap, &spare_lines, emptiest) : TOP_RANK + 1;
    drop_holes(heap);
    heap->counted_bytes = 0;
    for (address block = blocks_top(&heap->blocks); (block = block_below(&heap->blocks, block));) {
        count_one(arena, LINE_BLOCK_CLEAR);
        uint32_t state = load32(arena, block + BLOCK_FREE);
        bool just_fits = rank_of(state, emptiest) == lowest && (uint16_t)state <= spare_lines;
        spare_lines -= just_fits ? (uint16_t)state : 0;
        store32(arena, block + BLOCK_CLASS, just_fits || rank_of(state, emptiest) > lowest);
        for (unsigned line = 0; line < BLOCK_LINES; line += WORD_BYTES)
            store64(arena, line_count_at(heap, block) + line, 0);
    }
}

/* Eight lines at a time: a count is at most 33, so adding 127 sets its top bit unless it is 0. */
static uint32_t survey_block(struct line_heap *heap, address block)
{
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t live_lines = 0;
    uint64_t holes = 0;
    uint64_t live_before = 1;
    for (unsigned line = 0; line < BLOCK_LINES; line += WORD_BYTES) {
        uint64_t live =
            (load64(heap->blocks.arena, line_count_at(heap, block) + line) + 127 * ones) >> 7 &
            ones;
        live_lines += live;
        holes += (live << 8 | live_before) & ~live;
        live_before = live >> 56;
    }
    return (holes * ones >> 56) << HOLES_SHIFT | live_lines * ones >> 56;
}

uint64_t lines_survey(struct line_heap *heap)
{
    struct block_heap *blocks = &heap->blocks;
    uint64_t free_lines = 0;
    drop_holes(heap);
    for (address block = blocks_top(blocks); (block = block_below(blocks, block));) {
        count_one(blocks->arena, LINE_BLOCK_SURVEY);
        uint32_t state = survey_block(heap, block);
        store32(blocks->arena, block + BLOCK_FREE, state);
        if (!(uint16_t)state) {
            block_release(blocks, block, LINE_BLOCK_SHIFT);
        } else if ((uint16_t)state < BLOCK_LINES) {
            free_lines += BLOCK_LINES - (uint16_t)state;
            block_list_push(blocks, &heap->recyclable, block);
        }
    }
    heap->young_bytes = 0;
    heap->unused_bytes =
        region_bytes(&blocks->region) - free_lines * LINE_BYTES - heap->counted_bytes;
    return free_lines * LINE_BYTES;
}

void lines_census(const struct line_heap *heap, struct census *census)
{
    const struct region *region = &heap->blocks.region;
    census_add_blocks(census, region_bytes(region),
                      (int64_t)(heap->counted_bytes + heap->young_bytes),
                      (int64_t)heap->unused_bytes, region_untouched_bytes(region));
}
