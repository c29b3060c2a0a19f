#include "collectors/spaces/immix.h"

enum { HEADROOM_PERCENT = 2, LEAST_HEADROOM_BLOCKS = 2 };

static uint64_t chosen_line(struct choices choices)
{
    return option_value(choices, "line", USUAL_LINE_BYTES);
}

static uint64_t chosen_block(struct choices choices)
{
    return option_value(choices, "block", USUAL_BLOCK_BYTES);
}

const char *immix_conflict(struct choices choices)
{
    uint64_t line = chosen_line(choices);
    uint64_t block = chosen_block(choices);
    if (line & (line - 1) || block & (block - 1))
        return "line and block must be powers of two";
    if (block / line < LEAST_BLOCK_LINES || block / line > MOST_BLOCK_LINES)
        return "a block must have from 8 to 1024 lines";
    if (chosen_small_bytes(choices) + BLOCK_HEADER_BYTES > block)
        return "a block could not hold its header and the largest small object; lower large";
    return NULL;
}

void immix_start(struct space *space, struct choices choices)
{
    lines_start(lines_of(space), &space->collector->pool, __builtin_ctzll(chosen_line(choices)),
                __builtin_ctzll(chosen_block(choices)));
    ((struct immix_space *)space)->mark_colour = COLOUR_UNIT;
}

address immix_allocate_slowly(struct space *space, const struct shape *shape, uint64_t identity)
{
    struct collector *collector = space->collector;
    uint64_t bytes = object_bytes(collector, shape);
    if (pool_room(&collector->pool) < 0) /* buffers can overdraw it while lines are free */
        return 0;
    address object = lines_allocate(lines_of(space), bytes, false);
    if (!object)
        return 0;
    if (SIMULATED)
        lines_of(space)->young_bytes += bytes;
    return initialise(collector->manager.arena, object, bytes, shape, identity);
}

static struct page_pool *pool_of(const struct immix_space *immix)
{
    return &immix->space.collector->pool;
}

static void set_headroom(struct immix_space *immix, uint64_t pages)
{
    pool_of(immix)->copy_reserve += pages - immix->headroom;
    immix->headroom = pages;
}

/* The pages that are kept for defragmenting, and that copying the young may not use. */
static uint64_t least_headroom(const struct immix_space *immix)
{
    return MAX(pool_of(immix)->limit * HEADROOM_PERCENT / 100,
               LEAST_HEADROOM_BLOCKS * line_block_bytes(&immix->lines) / PAGE_BYTES);
}

static void prepare_for_young(struct immix_space *immix)
{
    set_headroom(immix, MIN(immix->headroom, least_headroom(immix)));
    immix->pages_before = immix->lines.blocks.region.used_pages;
    immix->copying = COPIES_ALL;
}

/* Immix defragments when the allocator could not use all the free lines, or when the last
 * collection left too little room. */
static void prepare_for_all(struct immix_space *immix)
{
    bool is_cramped = immix->space.collector->is_cramped;
    bool defragments = immix->lines.recyclable || is_cramped;
    set_headroom(immix, 0);
    /* A heap that has lost its headroom could never win it back, so for now it may overdraw. */
    int64_t lacking = (int64_t)least_headroom(immix) - pool_room(pool_of(immix));
    if (is_cramped && lacking > 0)
        set_headroom(immix, -lacking);
    uint64_t spare_bytes = MAX(pool_room(pool_of(immix)), 0) * PAGE_BYTES;
    lines_clear(&immix->lines, defragments ? spare_bytes : 0, is_cramped);
    immix->mark_colour ^= COLOUR_MASK;
    immix->pages_before = UINT64_MAX;
    immix->copying = defragments ? COPIES_CHOSEN_BLOCKS : COPIES_NONE;
}

void immix_prepare(struct space *space, bool is_full)
{
    (is_full ? prepare_for_all : prepare_for_young)((struct immix_space *)space);
    if (space->is_traced)
        condemn(space, &lines_of(space)->blocks.region);
}

/* With sticky marks the young survivors are copied, so the headroom also takes in the room that
 * they took this time, and a quarter again. */
void immix_release(struct space *space)
{
    struct immix_space *immix = (struct immix_space *)space;
    uint64_t used = immix->lines.blocks.region.used_pages;
    uint64_t copied = space->is_sticky ? used - MIN(used, immix->pages_before) : 0;
    if (space->is_traced)
        space->reusable_bytes = lines_survey(&immix->lines);
    set_headroom(immix, 0);
    uint64_t spare = MAX(pool_room(pool_of(immix)), 0);
    uint64_t least = MIN(least_headroom(immix), spare);
    set_headroom(immix, least + MIN(copied + copied / 4, (spare - least) / 2));
}

void immix_census(const struct space *space, struct census *census)
{
    lines_census(&((const struct immix_space *)space)->lines, census);
}
