#include "collectors/spaces/lines.h"

#include <glib.h>

/* BLOCK_FREE holds the last survey's holes above its live lines; BLOCK_CLASS, whether the block is
 * being evacuated. */
enum { HOLES_SHIFT = 16 };

static unsigned lines_per_block(const struct line_heap *heap)
{
    return 1U << (heap->block_shift - heap->line_shift);
}

/* The most holes that a block can have. */
static unsigned top_rank(const struct line_heap *heap)
{
    return lines_per_block(heap) / 2;
}

void lines_start(struct line_heap *heap, struct page_pool *pool, unsigned line_shift,
                 unsigned block_shift)
{
    heap->line_shift = line_shift;
    heap->block_shift = block_shift;
    invariant(lines_per_block(heap) >= LEAST_BLOCK_LINES &&
              lines_per_block(heap) <= MOST_BLOCK_LINES);
    blocks_start(&heap->blocks, pool);
    heap->counts = blocks_add_table(&heap->blocks, PAGE_BYTES / line_bytes(heap));
}

static bool take_clean_block(struct line_heap *heap, struct hole *hole, bool overdraws)
{
    address block = block_acquire(&heap->blocks, heap->block_shift, overdraws);
    if (!block)
        return false;
    store32(heap->blocks.arena, block + BLOCK_FREE, 0);
    store32(heap->blocks.arena, block + BLOCK_CLASS, false);
    *hole = (struct hole){block + BLOCK_HEADER_BYTES, block + line_block_bytes(heap)};
    return true;
}

/* The first line from `line` on that is live, or else free; `end` if there is none. */
static address find_line(struct line_heap *heap, address line, address end, bool is_live)
{
    struct arena *arena = heap->blocks.arena;
    for (address count = line_count_at(heap, line), step = line_bytes(heap);
         line < end && (load8(arena, count) != 0) != is_live; line += step, count++)
        count_one(arena, LINE_SEARCH);
    return line;
}

static bool take_next_hole(struct line_heap *heap)
{
    address from = heap->hole.limit;
    for (address end = align_up(from, line_block_bytes(heap));;
         end = from + line_block_bytes(heap)) {
        address start = find_line(heap, from, end, false);
        if (start < end) {
            count_one(heap->blocks.arena, HOLE);
            heap->hole.cursor =
                start + (start & (line_block_bytes(heap) - 1) ? 0 : BLOCK_HEADER_BYTES);
            heap->hole.limit = find_line(heap, start + line_bytes(heap), end, true);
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
    invariant(bytes + BLOCK_HEADER_BYTES <= line_block_bytes(heap));
    address object;
    if (bytes > line_bytes(heap) && heap->hole.limit) {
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

/* Blocks of higher rank are evacuated first, and those of rank 0 never. Ranked by emptiness, even a
 * block with no free line has rank 1, because its lines may hold little that is alive. */
static unsigned rank_of(const struct line_heap *heap, uint32_t state, bool emptiest)
{
    unsigned free_lines = lines_per_block(heap) - (uint16_t)state;
    return emptiest
               ? 1 + (free_lines * (top_rank(heap) - 1) >> (heap->block_shift - heap->line_shift))
               : state >> HOLES_SHIFT;
}

/* Returns the highest rank whose blocks' live lines do not all fit in `spare_lines` after those of
 * the ranks above it, and leaves in `spare_lines` the room that remains for them, and in
 * `stride` how many times that room they would take. */
static unsigned choose_lowest_rank(struct line_heap *heap, uint64_t *spare_lines, uint64_t *stride,
                                   bool emptiest)
{
    uint64_t live_lines[MOST_BLOCK_LINES / 2 + 1] = {0};
    for (address block = blocks_top(&heap->blocks); (block = block_below(&heap->blocks, block));) {
        uint32_t state = load32(heap->blocks.arena, block + BLOCK_FREE);
        live_lines[rank_of(heap, state, emptiest)] += (uint16_t)state;
    }
    unsigned rank = top_rank(heap);
    for (; rank > 1 && live_lines[rank] <= *spare_lines; rank--)
        *spare_lines -= live_lines[rank];
    *stride = MAX(live_lines[rank] / MAX(*spare_lines, 1), 1);
    return rank;
}

/* Line counts cannot tell a dense block from one whose lines each hold one small survivor. So among
 * equally full blocks it takes a sample from all over the heap, and another the next time; taking
 * the first that it met would copy the same dense ones again and again. */
void lines_clear(struct line_heap *heap, uint64_t spare_bytes, bool emptiest)
{
    struct arena *arena = heap->blocks.arena;
    uint64_t spare_lines = (spare_bytes >> heap->block_shift) * lines_per_block(heap);
    uint64_t stride = 1;
    unsigned lowest = spare_lines ? choose_lowest_rank(heap, &spare_lines, &stride, emptiest)
                                  : top_rank(heap) + 1;
    uint64_t tied = heap->turn += emptiest;
    drop_holes(heap);
    heap->counted_bytes = 0;
    for (address block = blocks_top(&heap->blocks); (block = block_below(&heap->blocks, block));) {
        count_one(arena, LINE_BLOCK_CLEAR);
        uint32_t state = load32(arena, block + BLOCK_FREE);
        bool just_fits = rank_of(heap, state, emptiest) == lowest &&
                         (!emptiest || tied++ % stride == 0) && (uint16_t)state <= spare_lines;
        spare_lines -= just_fits ? (uint16_t)state : 0;
        store32(arena, block + BLOCK_CLASS, just_fits || rank_of(heap, state, emptiest) > lowest);
        for (address at = line_count_at(heap, block), end = at + lines_per_block(heap); at < end;
             at += WORD_BYTES)
            store64(arena, at, 0);
    }
}

static uint32_t sum_of_bytes(uint64_t word)
{
    const uint64_t ones = UINT64_MAX / UINT16_MAX;
    return ((word & 255 * ones) + (word >> 8 & 255 * ones)) * ones >> 48;
}

/* Returns the block's holes and live lines as BLOCK_FREE holds them. It takes eight counts at a
 * time, and turns each that is not 0 into 1: adding 127 to its low seven bits carries into the top
 * one. */
static uint32_t survey_block(struct line_heap *heap, address block)
{
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t live_lines = 0;
    uint64_t holes = 0;
    uint64_t live_before = 1;
    for (address at = line_count_at(heap, block), end = at + lines_per_block(heap); at < end;
         at += WORD_BYTES) {
        uint64_t counts = load64(heap->blocks.arena, at);
        uint64_t live = (((counts & 127 * ones) + 127 * ones) | counts) >> 7 & ones;
        live_lines += live;
        holes += (live << 8 | live_before) & ~live;
        live_before = live >> 56;
    }
    return sum_of_bytes(holes) << HOLES_SHIFT | sum_of_bytes(live_lines);
}

uint64_t lines_survey(struct line_heap *heap)
{
    struct block_heap *blocks = &heap->blocks;
    uint64_t free_lines = 0;
    drop_holes(heap);
    for (address block = blocks_top(blocks); (block = block_below(blocks, block));) {
        count_one(blocks->arena, LINE_BLOCK_SURVEY);
        uint32_t state = survey_block(heap, block);
        invariant((uint16_t)state <= lines_per_block(heap) &&
                  state >> HOLES_SHIFT <= top_rank(heap));
        store32(blocks->arena, block + BLOCK_FREE, state);
        if (!(uint16_t)state) {
            block_release(blocks, block, heap->block_shift);
        } else if ((uint16_t)state < lines_per_block(heap)) {
            free_lines += lines_per_block(heap) - (uint16_t)state;
            block_list_push(blocks, &heap->recyclable, block);
        }
    }
    heap->young_bytes = 0;
    heap->unused_bytes =
        region_bytes(&blocks->region) - free_lines * line_bytes(heap) - heap->counted_bytes;
    return free_lines * line_bytes(heap);
}

void lines_census(const struct line_heap *heap, struct census *census)
{
    const struct region *region = &heap->blocks.region;
    census_add_blocks(census, region_bytes(region),
                      (int64_t)(heap->counted_bytes + heap->young_bytes),
                      (int64_t)heap->unused_bytes, region_untouched_bytes(region));
}
