#include "collectors/spaces/blocks.h"

#include <glib.h>

void blocks_start(struct block_space *space, struct page_pool *pool)
{
    space->arena = pool->arena;
    region_start(&space->region, pool, REGION_OBJECTS, 2); /* room for holes between blocks */
    blocks_add_table(space, 1);
}

address blocks_add_table(struct block_space *space, uint64_t bytes_per_page)
{
    g_assert(space->table_count < MAX_SIDE_TABLES);
    struct side_table *table = &space->tables[space->table_count++];
    table->bytes_per_page = bytes_per_page;
    region_start(&table->region, space->region.pool, REGION_METADATA, 1);
    return table->region.base;
}

static uint64_t table_pages(const struct side_table *table, uint64_t space_pages)
{
    return pages_for(space_pages * table->bytes_per_page);
}

static void fit_tables(struct block_space *space)
{
    for (unsigned index = 0; index < space->table_count; index++)
        region_resize(&space->tables[index].region,
                      table_pages(&space->tables[index], space->region.used_top));
}

/* Allows for the tables' growth if the pages come from the top. */
static bool can_afford(const struct block_space *space, uint64_t pages)
{
    uint64_t top = align_up(space->region.used_top, pages) + pages;
    for (unsigned index = 0; index < space->table_count; index++)
        pages += table_pages(&space->tables[index], top) - space->tables[index].region.used_pages;
    return (int64_t)pages <= pool_room(space->region.pool);
}

static address load_link(struct block_space *space, address at)
{
    return (address)load32(space->arena, at) << SMALLEST_BLOCK_SHIFT;
}

static void store_link(struct block_space *space, address at, address block)
{
    store32(space->arena, at, block >> SMALLEST_BLOCK_SHIFT);
}

address block_next(struct block_space *space, address block)
{
    return load_link(space, block + BLOCK_NEXT);
}

void block_list_push(struct block_space *space, address *list, address block)
{
    store_link(space, block + BLOCK_NEXT, *list);
    if (*list)
        store_link(space, *list + BLOCK_PREVIOUS, block);
    *list = block;
}

/* The first block's link back is never read, so taking it does not touch the second. */
void block_list_remove(struct block_space *space, address *list, address block)
{
    address next = load_link(space, block + BLOCK_NEXT);
    if (*list == block) {
        *list = next;
        return;
    }
    address previous = load_link(space, block + BLOCK_PREVIOUS);
    store_link(space, previous + BLOCK_NEXT, next);
    if (next)
        store_link(space, next + BLOCK_PREVIOUS, previous);
}

static void label_pages(struct block_space *space, address start, uint64_t pages, unsigned shift)
{
    for (uint64_t page = 0; page < pages; page++)
        store8(space->arena, shift_entry(space, start) + page, shift);
}

static void add_spare(struct block_space *space, address block, unsigned shift)
{
    store32(space->arena, block + BLOCK_CLASS, SPARE_BLOCK);
    block_list_push(space, &space->spares[shift], block);
}

address block_acquire(struct block_space *space, unsigned shift, bool overdraws)
{
    count_one(space->arena, BLOCK);
    if (shift < PAGE_SHIFT && space->spares[shift]) {
        address block = space->spares[shift];
        block_list_remove(space, &space->spares[shift], block);
        return block;
    }
    uint64_t pages = pages_for(1 << shift);
    if (!overdraws && !can_afford(space, pages))
        return 0;
    address block = pages_acquire(&space->region, pages, pages);
    fit_tables(space);
    label_pages(space, block, pages, shift);
    for (address spare = block + PAGE_BYTES - (1 << shift); shift < PAGE_SHIFT && spare > block;
         spare -= 1 << shift)
        add_spare(space, spare, shift);
    return block;
}

/* Returns whether the whole page is spare, in which case its blocks are off their list. */
static bool reunite_page(struct block_space *space, address page, unsigned shift)
{
    for (address block = page; block < page + PAGE_BYTES; block += 1 << shift)
        if (load32(space->arena, block + BLOCK_CLASS) != SPARE_BLOCK)
            return false;
    for (address block = page; block < page + PAGE_BYTES; block += 1 << shift)
        block_list_remove(space, &space->spares[shift], block);
    return true;
}

void block_release(struct block_space *space, address block, unsigned shift)
{
    count_one(space->arena, BLOCK);
    address start = block & -(address)PAGE_BYTES;
    if (shift < PAGE_SHIFT) {
        add_spare(space, block, shift);
        if (!reunite_page(space, start, shift))
            return;
    }
    label_pages(space, start, pages_for(1 << shift), 0);
    pages_release(&space->region, start, pages_for(1 << shift));
    fit_tables(space);
}

address block_below(struct block_space *space, address above)
{
    for (address end = MIN(above, blocks_top(space)); end > space->region.base;) {
        unsigned shift = load8(space->arena, shift_entry(space, end - 1));
        end = (end - 1) & -(address)(shift ? 1 << shift : PAGE_BYTES);
        if (shift && load32(space->arena, end + BLOCK_CLASS) != SPARE_BLOCK)
            return end;
    }
    return 0;
}
