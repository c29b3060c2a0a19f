#include "collectors/spaces/blocks.h"

#include <glib.h>

void blocks_start(struct block_heap *heap, struct page_pool *pool)
{
    heap->arena = pool->arena;
    region_start(&heap->region, pool, REGION_OBJECTS, 2); /* room for holes between blocks */
    blocks_add_table(heap, 1);
}

address blocks_add_table(struct block_heap *heap, uint64_t bytes_per_page)
{
    g_assert(heap->table_count < MAX_SIDE_TABLES);
    struct side_table *table = &heap->tables[heap->table_count++];
    table->bytes_per_page = bytes_per_page;
    region_start(&table->region, heap->region.pool, REGION_METADATA, 1);
    return table->region.base;
}

static uint64_t table_pages(const struct side_table *table, uint64_t heap_pages)
{
    return pages_for(heap_pages * table->bytes_per_page);
}

static void fit_tables(struct block_heap *heap)
{
    for (unsigned index = 0; index < heap->table_count; index++)
        region_resize(&heap->tables[index].region,
                      table_pages(&heap->tables[index], heap->region.used_top));
}

/* Whether the budget has room for the pages, and for the tables' growth if they come from the top.
 */
static bool can_afford(const struct block_heap *heap, uint64_t pages)
{
    uint64_t top = align_up(heap->region.used_top, pages) + pages;
    for (unsigned index = 0; index < heap->table_count; index++)
        pages += table_pages(&heap->tables[index], top) - heap->tables[index].region.used_pages;
    return (int64_t)pages <= pool_room(heap->region.pool);
}

static address load_link(struct block_heap *heap, address at)
{
    return (address)load32(heap->arena, at) << SMALLEST_BLOCK_SHIFT;
}

static void store_link(struct block_heap *heap, address at, address block)
{
    invariant(block % (1 << SMALLEST_BLOCK_SHIFT) == 0 &&
              block >> SMALLEST_BLOCK_SHIFT <= UINT32_MAX);
    store32(heap->arena, at, block >> SMALLEST_BLOCK_SHIFT);
}

address block_next(struct block_heap *heap, address block)
{
    return load_link(heap, block + BLOCK_NEXT);
}

void block_list_push(struct block_heap *heap, address *list, address block)
{
    store_link(heap, block + BLOCK_NEXT, *list);
    if (*list)
        store_link(heap, *list + BLOCK_PREVIOUS, block);
    *list = block;
}

/* The first block's link back is never read, so taking it does not touch the second. */
void block_list_remove(struct block_heap *heap, address *list, address block)
{
    address next = load_link(heap, block + BLOCK_NEXT);
    if (*list == block) {
        *list = next;
        return;
    }
    address previous = load_link(heap, block + BLOCK_PREVIOUS);
    store_link(heap, previous + BLOCK_NEXT, next);
    if (next)
        store_link(heap, next + BLOCK_PREVIOUS, previous);
}

static void label_pages(struct block_heap *heap, address start, uint64_t pages, unsigned shift)
{
    for (uint64_t page = 0; page < pages; page++)
        store8(heap->arena, shift_entry(heap, start) + page, shift);
}

static void add_spare(struct block_heap *heap, address block, unsigned shift)
{
    store32(heap->arena, block + BLOCK_CLASS, SPARE_BLOCK);
    block_list_push(heap, &heap->spares[shift], block);
}

address block_acquire(struct block_heap *heap, unsigned shift, bool overdraws)
{
    count_one(heap->arena, BLOCK);
    if (shift < PAGE_SHIFT && heap->spares[shift]) {
        address block = heap->spares[shift];
        block_list_remove(heap, &heap->spares[shift], block);
        return block;
    }
    uint64_t pages = pages_for(1 << shift);
    if (!overdraws && !can_afford(heap, pages))
        return 0;
    address block = pages_acquire(&heap->region, pages, pages);
    fit_tables(heap);
    label_pages(heap, block, pages, shift);
    for (address spare = block + PAGE_BYTES - (1 << shift); shift < PAGE_SHIFT && spare > block;
         spare -= 1 << shift)
        add_spare(heap, spare, shift);
    return block;
}

/* Returns whether the whole page is spare, in which case its blocks are off their list. */
static bool reunite_page(struct block_heap *heap, address page, unsigned shift)
{
    for (address block = page; block < page + PAGE_BYTES; block += 1 << shift)
        if (load32(heap->arena, block + BLOCK_CLASS) != SPARE_BLOCK)
            return false;
    for (address block = page; block < page + PAGE_BYTES; block += 1 << shift)
        block_list_remove(heap, &heap->spares[shift], block);
    return true;
}

void block_release(struct block_heap *heap, address block, unsigned shift)
{
    count_one(heap->arena, BLOCK);
    invariant(block % (1U << shift) == 0 && peek8(heap->arena, shift_entry(heap, block)) == shift);
    address start = block & -(address)PAGE_BYTES;
    if (shift < PAGE_SHIFT) {
        add_spare(heap, block, shift);
        if (!reunite_page(heap, start, shift))
            return;
    }
    label_pages(heap, start, pages_for(1 << shift), 0);
    pages_release(&heap->region, start, pages_for(1 << shift));
    fit_tables(heap);
}

address block_below(struct block_heap *heap, address above)
{
    for (address end = MIN(above, blocks_top(heap)); end > heap->region.base;) {
        unsigned shift = load8(heap->arena, shift_entry(heap, end - 1));
        end = (end - 1) & -(address)(shift ? 1 << shift : PAGE_BYTES);
        if (shift && load32(heap->arena, end + BLOCK_CLASS) != SPARE_BLOCK)
            return end;
    }
    return 0;
}
