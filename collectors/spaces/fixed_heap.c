#include "collectors/spaces/fixed_heap.h"

#include "support/bits.h"

/* The first block of a run on the free list holds the next run, and its own end. */
enum { RUN_NEXT = 0, RUN_END = WORD_BYTES };

void add_free_run(struct fixed_heap *heap, address start, address end)
{
    struct arena *arena = collector_in(heap)->manager.arena;
    if (start == end)
        return;
    count_one(arena, FIXED_RUN);
    heap->space.reusable_bytes += end - start;
    address next = heap->free_runs;
    if (next == end) { /* the sweep's last step ended inside this run */
        end = load64(arena, next + RUN_END);
        next = load64(arena, next + RUN_NEXT);
    }
    store64(arena, start + RUN_NEXT, next);
    store64(arena, start + RUN_END, end);
    heap->free_runs = start;
}

static uint64_t descriptor_pages(const struct fixed_heap *heap, uint64_t pages)
{
    return pages_for((pages * PAGE_BYTES >> heap->size.shift) * sizeof(uint32_t));
}

static bool can_afford(struct fixed_heap *heap, uint64_t pages)
{
    uint64_t more =
        descriptor_pages(heap, heap->blocks.used_top + pages) - heap->descriptors.used_pages;
    return (int64_t)(pages + more) <= pool_room(&collector_in(heap)->pool);
}

static address take_pages(struct fixed_heap *heap, uint64_t pages)
{
    address start = pages_acquire(&heap->blocks, pages, 1);
    region_resize(&heap->descriptors, descriptor_pages(heap, heap->blocks.used_top));
    return start;
}

static OUT_OF_LINE void take_run(struct fixed_heap *heap)
{
    struct arena *arena = collector_in(heap)->manager.arena;
    if (!heap->free_runs) {
        address page = take_pages(heap, 1);
        add_free_run(heap, page, page + PAGE_BYTES);
    }
    heap->cursor = heap->free_runs;
    heap->limit = load64(arena, heap->cursor + RUN_END);
    heap->free_runs = load64(arena, heap->cursor + RUN_NEXT);
}

INLINE address take_blocks(struct fixed_heap *heap, uint64_t bytes)
{
    invariant(bytes <= heap->limit - heap->cursor && bytes <= heap->space.reusable_bytes);
    heap->space.reusable_bytes -= bytes;
    heap->cursor += bytes;
    return heap->cursor - bytes;
}

struct birth {
    struct fixed_heap *heap;
    struct contents rest;
    bool zeroes;
};

INLINE uint32_t contents_of_next(struct birth *birth, uint32_t bytes)
{
    return take_contents(collector_in(birth->heap)->manager.arena, &birth->rest, bytes);
}

INLINE void describe(struct birth *birth, address block, uint32_t contents)
{
    struct fixed_heap *heap = birth->heap;
    struct arena *arena = collector_in(heap)->manager.arena;
    count_one(arena, FIXED_TAKE);
    invariant(!peek32(arena, descriptor_of(heap, block)));
    store32(arena, descriptor_of(heap, block), contents | heap->marked | IN_USE);
}

INLINE address take_block(struct birth *birth)
{
    struct fixed_heap *heap = birth->heap;
    if (unlikely(heap->cursor == heap->limit))
        take_run(heap);
    address block = take_blocks(heap, heap->size.bytes);
    if (birth->zeroes)
        zero_words(collector_in(heap)->manager.arena, block, heap->size.bytes);
    return block;
}

INLINE address lay_out_chain(struct birth *birth)
{
    struct block_size size = birth->heap->size;
    address first = take_block(birth);
    for (address block = first, next;; block = next) {
        uint32_t contents = contents_of_next(birth, size.field_bytes);
        bool is_last = is_all_taken(&birth->rest);
        describe(birth, block,
                 contents | (uint32_t)!is_last << (POINTERS_SHIFT + (1 << size.word_shift) - 1) |
                     (block == first ? FIRST : 0));
        if (is_last)
            return first;
        next = take_block(birth);
        store_reference(collector_in(birth->heap)->manager.arena, block + size.field_bytes, next);
    }
}

/* Fills a block from word `from` on with links to trees of that depth. Returns their bits of its
 * descriptor. */
static uint32_t lay_out_trees(struct birth *birth, address block, unsigned from, unsigned depth)
{
    struct arena *arena = collector_in(birth->heap)->manager.arena;
    struct block_size size = birth->heap->size;
    uint32_t links = 0;
    for (unsigned word = from; word < 1U << size.word_shift && !is_all_taken(&birth->rest);
         word++) {
        address child = take_block(birth);
        describe(birth, child,
                 depth ? lay_out_trees(birth, child, 0, depth - 1)
                       : contents_of_next(birth, size.bytes));
        store_reference(arena, block + (uint64_t)word * pointer_bytes(arena), child);
        links |= 1U << (POINTERS_SHIFT + word);
    }
    return links;
}

/* Lays an array out in adjacent blocks: in the free run at hand, or else, if it takes a page or
 * more, on fresh pages. Returns 0 if neither serves. */
static address lay_out_flat(struct birth *birth, uint64_t bytes)
{
    struct fixed_heap *heap = birth->heap;
    struct arena *arena = collector_in(heap)->manager.arena;
    address first;
    if (heap->cursor == heap->limit)
        take_run(heap);
    if (heap->limit - heap->cursor >= bytes) {
        first = take_blocks(heap, bytes);
    } else if (bytes >= PAGE_BYTES && can_afford(heap, pages_for(bytes))) {
        first = take_pages(heap, pages_for(bytes));
        if (bytes >= FRESH_PAGES_BYTES) {
            arena_refresh(arena, first, pages_for(bytes) * PAGE_BYTES);
            birth->zeroes = false;
        }
        add_free_run(heap, first + bytes, first + pages_for(bytes) * PAGE_BYTES);
    } else {
        return 0;
    }
    if (birth->zeroes)
        zero_words(arena, first, bytes);
    for (address block = first, last = first + bytes - heap->size.bytes; block <= last;
         block += heap->size.bytes)
        describe(birth, block,
                 contents_of_next(birth, heap->size.bytes) | (block == first ? FIRST : 0) |
                     (block < last ? CONTINUES : 0));
    return first;
}

struct plan_of_blocks {
    uint64_t flat_bytes; /* of an array's blocks, if they are adjacent */
    uint64_t bytes;      /* of its tree, or of a record's chain */
    unsigned depth;
};

INLINE struct plan_of_blocks plan_blocks(const struct fixed_heap *heap, const struct shape *shape)
{
    struct block_size size = heap->size;
    uint64_t bytes = heap->incremental.collector.manager.payload_offset + MAX(shape->bytes, 1);
    if (!shape->is_array)
        return (struct plan_of_blocks){.bytes = chain_blocks(bytes, size.field_bytes)
                                                << size.shift};
    struct plan_of_blocks plan = {align_up(bytes, size.bytes), size.bytes};
    if (bytes <= size.bytes)
        return plan;
    for (uint64_t nodes = divide_up(bytes - size.bytes / 2, size.bytes);;
         nodes = divide_up(nodes, 1 << size.word_shift)) {
        plan.bytes += nodes << size.shift;
        plan.depth++;
        if (nodes <= 1U << size.word_shift >> 1)
            return plan;
    }
}

INLINE bool has_room(struct fixed_heap *heap, uint64_t bytes)
{
    uint64_t free_bytes = heap->space.reusable_bytes;
    return likely(bytes <= free_bytes) || can_afford(heap, pages_for(bytes - free_bytes));
}

address allocate_in_blocks(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    struct fixed_heap *heap = (struct fixed_heap *)manager;
    struct plan_of_blocks plan = plan_blocks(heap, shape);
    count_one(manager->arena, FIXED_ALLOCATE);
    pace(&heap->incremental, plan.bytes);
    for (unsigned failures = 0; unlikely(!has_room(heap, plan.bytes));)
        failures = force_cycle(collector_in(heap), failures);

    struct birth birth = {heap, contents_of(manager, shape), needs_zeroing(shape)};
    address object = 0;
    if (likely(!shape->is_array))
        object = lay_out_chain(&birth);
    else if (heap->makes_flat_arrays || !plan.depth)
        object = lay_out_flat(&birth, plan.flat_bytes);
    if (!object) {
        object = take_block(&birth);
        uint32_t contents = contents_of_next(&birth, heap->size.bytes / 2);
        describe(
            &birth, object,
            FIRST | contents |
                lay_out_trees(&birth, object, 1U << heap->size.word_shift >> 1, plan.depth - 1));
        identity |= plan.depth;
    }
    store64(manager->arena, object, identity);
    if (heap->incremental.phase != IDLE)
        add_survivor(collector_in(heap), shape, 1);
    return object;
}

uint64_t room_in_blocks(struct manager *manager, const struct shape *shape)
{
    const struct fixed_heap *heap = (const struct fixed_heap *)manager;
    struct plan_of_blocks plan = plan_blocks(heap, shape);
    uint64_t bytes = shape->is_array && heap->makes_flat_arrays ? plan.flat_bytes : plan.bytes;
    return bytes + (bytes >> heap->size.shift) * sizeof(uint32_t);
}

void release_free_pages(struct fixed_heap *heap)
{
    struct arena *arena = collector_in(heap)->manager.arena;
    heap->cursor = heap->limit = heap->free_runs = heap->space.reusable_bytes = 0;
    for (uint64_t index = heap->blocks.used_top; index--;) {
        if (!is_set(heap->blocks.used, index))
            continue;
        address page = heap->blocks.base + index * PAGE_BYTES;
        bool is_free = true;
        for (address block = page; block < page + PAGE_BYTES; block += heap->size.bytes)
            is_free &= !load32(arena, descriptor_of(heap, block));
        for (address block = page + PAGE_BYTES; !is_free && block > page; block -= heap->size.bytes)
            if (!load32(arena, descriptor_of(heap, block - heap->size.bytes)))
                add_free_run(heap, block - heap->size.bytes, block);
        if (is_free)
            pages_release(&heap->blocks, page, 1);
    }
    region_resize(&heap->descriptors, descriptor_pages(heap, heap->blocks.used_top));
}

void fixed_space_start(struct space *space, struct choices choices)
{
    struct fixed_heap *heap = (struct fixed_heap *)space->collector;
    uint32_t pointer = pointer_bytes(space->collector->manager.arena);
    uint32_t word_shift = 2 + option_value(choices, "words", EIGHT_WORDS);
    uint32_t bytes = pointer << word_shift;
    heap->size = (struct block_size){bytes, __builtin_ctz(bytes), word_shift, bytes - pointer};
    heap->makes_flat_arrays = option_value(choices, "arrays", FLAT_IF_POSSIBLE) == FLAT_IF_POSSIBLE;
    region_start(&heap->blocks, &space->collector->pool, REGION_LARGE, 2);
    region_start(&heap->descriptors, &space->collector->pool, REGION_METADATA, 1);
}

/* A free block serves any request, so it is reserve and not fragmentation. */
void fixed_space_census(const struct space *space, struct census *census)
{
    const struct fixed_heap *heap = (const struct fixed_heap *)space->collector;
    int64_t free_bytes = (int64_t)space->reusable_bytes;
    int64_t untouched = region_untouched_bytes(&heap->blocks);
    int64_t untouched_and_free = MIN(untouched, free_bytes);
    census->storage += region_bytes(&heap->blocks) - free_bytes;
    census->untouched += untouched - untouched_and_free;
    census->reserve += free_bytes - untouched_and_free;
}
