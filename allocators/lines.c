#include "allocators/lines.h"

/* BLOCK_FREE holds the last survey's holes above its live lines; BLOCK_CLASS, whether the block is
 * being evacuated. */
enum { HOLES_SHIFT = 16, MOST_HOLES = BLOCK_LINES / 2 };

void lines_start(struct line_space *space, struct page_pool *pool)
{
    blocks_start(&space->blocks, pool);
    space->counts = blocks_add_table(&space->blocks, PAGE_BYTES / LINE_BYTES);
}

static bool take_clean_block(struct line_space *space, struct hole *hole, bool overdraws)
{
    address block = block_acquire(&space->blocks, LINE_BLOCK_SHIFT, overdraws);
    if (!block)
        return false;
    store32(space->blocks.arena, block + BLOCK_FREE, 0);
    store32(space->blocks.arena, block + BLOCK_CLASS, false);
    *hole = (struct hole){block + BLOCK_HEADER_BYTES, block + LINE_BLOCK_BYTES};
    return true;
}

/* The first line from `line` on that is free, or live; or the block's end. */
static address find_line(struct line_space *space, address line, address end, bool live)
{
    struct arena *arena = space->blocks.arena;
    for (; line < end && (load8(arena, line_count_at(space, line)) != 0) != live;
         line += LINE_BYTES)
        count_one(arena, LINE_SEARCH);
    return line;
}

static bool take_next_hole(struct line_space *space)
{
    address from = space->hole.limit;
    for (address end = align_up(from, LINE_BLOCK_BYTES);; end = from + LINE_BLOCK_BYTES) {
        address start = find_line(space, from, end, false);
        if (start < end) {
            count_one(space->blocks.arena, HOLE);
            space->hole.cursor = start + (start % LINE_BLOCK_BYTES ? 0 : BLOCK_HEADER_BYTES);
            space->hole.limit = find_line(space, start + LINE_BYTES, end, true);
            return true;
        }
        space->hole = (struct hole){0};
        from = space->recyclable;
        if (!from)
            return false;
        block_list_remove(&space->blocks, &space->recyclable, from);
    }
}

address lines_allocate_slowly(struct line_space *space, uint64_t bytes, bool overdraws)
{
    count_one(space->blocks.arena, LINE_MISS);
    address object;
    if (bytes > LINE_BYTES && space->hole.limit) {
        if ((object = hole_take(&space->overflow, bytes)))
            return object;
        if (take_clean_block(space, &space->overflow, overdraws))
            return hole_take(&space->overflow, bytes);
    }
    if (!take_next_hole(space) && !take_clean_block(space, &space->hole, overdraws))
        return hole_take(&space->overflow, bytes);
    object = hole_take(&space->hole, bytes);
    return object ? object : lines_allocate_slowly(space, bytes, overdraws);
}

static void drop_holes(struct line_space *space)
{
    space->hole = space->overflow = (struct hole){0};
    space->recyclable = 0;
}

/* Goes through the blocks with holes, most holes first, until their live lines no longer fit.
 * Returns the holes that it stopped at, and leaves in `spare_lines` the room for such blocks. */
static unsigned choose_fewest_holes(struct line_space *space, uint64_t *spare_lines)
{
    uint64_t live_lines[MOST_HOLES + 1] = {0};
    for (address block = blocks_top(&space->blocks);
         (block = block_below(&space->blocks, block));) {
        uint32_t state = load32(space->blocks.arena, block + BLOCK_FREE);
        live_lines[state >> HOLES_SHIFT] += (uint16_t)state;
    }
    unsigned holes = MOST_HOLES;
    for (; holes > 1 && live_lines[holes] <= *spare_lines; holes--)
        *spare_lines -= live_lines[holes];
    return holes;
}

void lines_clear(struct line_space *space, uint64_t spare_bytes)
{
    struct arena *arena = space->blocks.arena;
    uint64_t spare_lines = spare_bytes / LINE_BYTES;
    unsigned fewest_holes = spare_lines ? choose_fewest_holes(space, &spare_lines) : MOST_HOLES + 1;
    drop_holes(space);
    for (address block = blocks_top(&space->blocks);
         (block = block_below(&space->blocks, block));) {
        count_one(arena, LINE_BLOCK_CLEAR);
        uint32_t state = load32(arena, block + BLOCK_FREE);
        bool just_fits = state >> HOLES_SHIFT == fewest_holes && (uint16_t)state <= spare_lines;
        spare_lines -= just_fits ? (uint16_t)state : 0;
        store32(arena, block + BLOCK_CLASS, just_fits || state >> HOLES_SHIFT > fewest_holes);
        for (unsigned line = 0; line < BLOCK_LINES; line += WORD_BYTES)
            store64(arena, line_count_at(space, block) + line, 0);
    }
}

/* Eight lines at a time: a count is at most 33, so adding 127 sets its top bit unless it is 0. */
static uint32_t survey_block(struct line_space *space, address block)
{
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t live_lines = 0;
    uint64_t holes = 0;
    uint64_t live_before = 1;
    for (unsigned line = 0; line < BLOCK_LINES; line += WORD_BYTES) {
        uint64_t live =
            (load64(space->blocks.arena, line_count_at(space, block) + line) + 127 * ones) >> 7 &
            ones;
        live_lines += live;
        holes += (live << 8 | live_before) & ~live;
        live_before = live >> 56;
    }
    return (holes * ones >> 56) << HOLES_SHIFT | live_lines * ones >> 56;
}

uint64_t lines_survey(struct line_space *space)
{
    struct block_space *blocks = &space->blocks;
    uint64_t free_lines = 0;
    drop_holes(space);
    for (address block = blocks_top(blocks); (block = block_below(blocks, block));) {
        count_one(blocks->arena, LINE_BLOCK_SURVEY);
        uint32_t state = survey_block(space, block);
        store32(blocks->arena, block + BLOCK_FREE, state);
        if (!(uint16_t)state) {
            block_release(blocks, block, LINE_BLOCK_SHIFT);
        } else if ((uint16_t)state < BLOCK_LINES) {
            free_lines += BLOCK_LINES - (uint16_t)state;
            block_list_push(blocks, &space->recyclable, block);
        }
    }
    return free_lines * LINE_BYTES;
}
