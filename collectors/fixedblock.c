/* Siebert's heap of fixed blocks (2000, 2008): any free block serves any request, so nothing moves
 * and no allocation fails from fragmentation. The price is a walk on each access.
 *
 * The collector sees blocks, not objects. A descriptor for each says which of its words are
 * pointers, links among them, and whether it is marked; a step marks or sweeps a few. The meaning
 * of the mark flips as a cycle starts, so a new block is always born marked and the sweep clears
 * nothing.
 *
 * Left out: JamaicaVM's barrier shades the new target and not the old, and it keeps its roots in
 * the heap, so it needs no snapshot of them. */
#include "allocators/accesses.h"
#include "collectors/fixed_layout.h"
#include "collectors/incremental.h"
#include "support/bits.h"

enum { OPTION_WORDS = SCHEDULE_OPTION_COUNT, OPTION_ARRAYS };
enum { FOUR, EIGHT, SIXTEEN };
enum { FLAT_IF_POSSIBLE, ALWAYS_TREES };
enum { USUAL_QUANTUM = 4 << 10, POISON = 0xdb };

/* The first block of a run on the free list holds the next run, and its own end. */
enum { RUN_NEXT = 0, RUN_END = WORD_BYTES };

struct block_size {
    uint32_t bytes, shift;
    uint32_t word_shift;  /* a block holds two to this many pointers */
    uint32_t field_bytes; /* of a chain's block, before the link */
};

struct fixed_heap {
    struct incremental incremental;
    struct block_size size;
    bool makes_flat_arrays;
    uint32_t marked;       /* PARITY or 0 */
    address cursor, limit; /* the run being allocated from */
    address free_runs;
    address unswept; /* the sweep has yet to see the blocks below this */
    struct region blocks, descriptors;
};

/* `collector.reusable_bytes` is those of the free blocks. */
INLINE struct collector *collector_in(struct fixed_heap *heap)
{
    return &heap->incremental.collector;
}

INLINE address descriptor_of(const struct fixed_heap *heap, address block)
{
    return heap->descriptors.base +
           ((block - heap->blocks.base) >> heap->size.shift) * sizeof(uint32_t);
}

INLINE struct piece find_piece(struct manager *manager, address object, const struct shape *shape,
                               uint64_t offset, bool is_charged)
{
    return find_in_blocks(manager, object, shape, offset,
                          ((struct fixed_heap *)manager)->size.word_shift, is_charged);
}

DEFINE_WALK_AND_LOCATE(find_piece)

/* A loop for each size, which a compiler would know. */
#define DEFINE_PLAY(words, word_shift)                                                             \
    INLINE struct piece walk_##words(struct manager *manager, address object,                      \
                                     const struct shape *shape, uint64_t offset)                   \
    {                                                                                              \
        return find_in_blocks(manager, object, shape, offset, word_shift, true);                   \
    }                                                                                              \
    static void play_##words(struct manager *manager, const probe *at, const probe *end,           \
                             const uint32_t *loaded)                                               \
    {                                                                                              \
        play_accesses(manager, at, end, loaded, walk_##words, NULL, NULL);                         \
    }

DEFINE_PLAY(4, 2)
DEFINE_PLAY(8, 3)
DEFINE_PLAY(16, 4)

static void add_run(struct fixed_heap *heap, address start, address end)
{
    struct arena *arena = collector_in(heap)->manager.arena;
    if (start == end)
        return;
    count_one(arena, FIXED_RUN);
    collector_in(heap)->reusable_bytes += end - start;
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
        add_run(heap, page, page + PAGE_BYTES);
    }
    heap->cursor = heap->free_runs;
    heap->limit = load64(arena, heap->cursor + RUN_END);
    heap->free_runs = load64(arena, heap->cursor + RUN_NEXT);
}

INLINE address take_blocks(struct fixed_heap *heap, uint64_t bytes)
{
    collector_in(heap)->reusable_bytes -= bytes;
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

/* From the free run at hand, or else for a page or more from fresh ones. Returns 0 if neither
 * serves. */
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
        add_run(heap, first + bytes, first + pages_for(bytes) * PAGE_BYTES);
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
    uint64_t free_bytes = collector_in(heap)->reusable_bytes;
    return likely(bytes <= free_bytes) || can_afford(heap, pages_for(bytes - free_bytes));
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    struct fixed_heap *heap = (struct fixed_heap *)manager;
    struct plan_of_blocks plan = plan_blocks(heap, shape);
    count_one(manager->arena, FIXED_ALLOCATE);
    pace(&heap->incremental, plan.bytes);
    for (unsigned failures = 0; unlikely(!has_room(heap, plan.bytes));)
        failures = incremental_make_room(&heap->incremental, failures);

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

INLINE void shade(struct fixed_heap *heap, struct arena *arena, address block)
{
    if (!block)
        return;
    count_one(arena, FIXED_SHADE);
    uint32_t descriptor = load32(arena, descriptor_of(heap, block));
    if ((descriptor & PARITY) == heap->marked)
        return;
    store32(arena, descriptor_of(heap, block), descriptor ^ PARITY);
    struct collector *collector = collector_in(heap);
    collector->survivors.objects += (descriptor & FIRST) / FIRST;
    if (SIMULATED) {
        collector->survivors.bytes += descriptor >> BYTES_SHIFT;
        collector->manager.mutator->traced_bytes += descriptor >> BYTES_SHIFT;
        __builtin_prefetch(arena->memory + block);
    }
    if (descriptor & (CONTINUES | POINTERS_MASK))
        push(arena, &collector->gray, block);
}

static void shade_overwritten(struct manager *manager, address object, address field,
                              address target)
{
    (void)object, (void)target;
    count_one(manager->arena, SNAPSHOT_BARRIER);
    shade((struct fixed_heap *)manager, manager->arena, load_reference(manager->arena, field));
}

static void mark_some(struct fixed_heap *heap)
{
    struct collector *collector = collector_in(heap);
    struct arena *arena = collector->manager.arena;
    for (unsigned count = STEP_BYTES >> heap->size.shift; count; count--) {
        if (!is_empty(&collector->gray)) {
            address block = pop(arena, &collector->gray);
            uint32_t descriptor = load32(arena, descriptor_of(heap, block));
            count_one(arena, FIXED_SCAN);
            if (descriptor & CONTINUES)
                shade(heap, arena, block + heap->size.bytes);
            for (uint32_t bits = (descriptor & POINTERS_MASK) >> POINTERS_SHIFT; bits;
                 bits &= bits - 1) {
                count_one(arena, SCAN_FIELD);
                shade(heap, arena,
                      load_reference(arena,
                                     block + (uint64_t)__builtin_ctz(bits) * pointer_bytes(arena)));
            }
        } else if (!is_empty(&heap->incremental.roots)) {
            shade(heap, arena, pop(arena, &heap->incremental.roots));
        } else {
            heap->unswept = heap->blocks.base + heap->blocks.used_top * PAGE_BYTES;
            stop_marking(&heap->incremental);
            return;
        }
    }
}

/* Going down leaves the lowest run first. */
static void sweep_some(struct fixed_heap *heap)
{
    struct arena *arena = collector_in(heap)->manager.arena;
    address bottom = heap->unswept - MIN(STEP_BYTES, heap->unswept - heap->blocks.base);
    address run_end = heap->unswept;
    uint32_t dead = IN_USE | (heap->marked ^ PARITY);
    count_many(arena, FIXED_SWEEP, (heap->unswept - bottom) >> heap->size.shift);
    for (address above = heap->unswept, block; above > bottom; above = block) {
        block = above - heap->size.bytes;
        uint32_t descriptor = load32(arena, descriptor_of(heap, block));
        if ((descriptor & (IN_USE | PARITY)) == dead) {
            store32(arena, descriptor_of(heap, block), 0);
            if (SIMULATED && arena->poisons && (descriptor & (FIRST | CONTINUES)) != CONTINUES)
                memset(arena->memory + block, POISON, heap->size.bytes);
        } else {
            if (run_end != above)
                add_run(heap, above, run_end);
            run_end = block;
        }
    }
    add_run(heap, bottom, run_end);
    heap->unswept = bottom;
    if (bottom == heap->blocks.base)
        heap->incremental.phase = IDLE;
}

static uint64_t step(struct incremental *incremental)
{
    (incremental->phase == MARKING ? mark_some : sweep_some)((struct fixed_heap *)incremental);
    return STEP_BYTES;
}

static void start(struct incremental *incremental)
{
    ((struct fixed_heap *)incremental)->marked ^= PARITY;
}

/* Makes the free list anew, without the pages that are all free. The warm-up may have taken more
 * than the heap's size. */
static void release_free_pages(struct fixed_heap *heap)
{
    struct arena *arena = collector_in(heap)->manager.arena;
    heap->cursor = heap->limit = heap->free_runs = collector_in(heap)->reusable_bytes = 0;
    for (uint64_t index = heap->blocks.used_top; index--;) {
        if (!is_set(heap->blocks.used, index))
            continue;
        address page = heap->blocks.base + index * PAGE_BYTES;
        bool is_free = true;
        for (address block = page; block < page + PAGE_BYTES; block += heap->size.bytes)
            is_free &= !load32(arena, descriptor_of(heap, block));
        for (address block = page + PAGE_BYTES; !is_free && block > page; block -= heap->size.bytes)
            if (!load32(arena, descriptor_of(heap, block - heap->size.bytes)))
                add_run(heap, block - heap->size.bytes, block);
        if (is_free)
            pages_release(&heap->blocks, page, 1);
    }
    region_resize(&heap->descriptors, descriptor_pages(heap, heap->blocks.used_top));
}

static void collect_all(struct collector *collector)
{
    collect_in_one_pause(collector);
    if (!collector->has_begun && !collector->warming_up)
        release_free_pages((struct fixed_heap *)collector);
}

static uint64_t least_room(struct manager *manager, const struct shape *shape)
{
    const struct fixed_heap *heap = (const struct fixed_heap *)manager;
    struct plan_of_blocks plan = plan_blocks(heap, shape);
    uint64_t bytes = shape->is_array && heap->makes_flat_arrays ? plan.flat_bytes : plan.bytes;
    return bytes + (bytes >> heap->size.shift) * sizeof(uint32_t);
}

/* A free block serves any request, so it is reserve and not fragmentation. */
static bool take_census(const struct manager *manager, struct census *census)
{
    const struct fixed_heap *heap = (const struct fixed_heap *)manager;
    if (!incremental_census(manager, census))
        return false;
    int64_t free_bytes = (int64_t)heap->incremental.collector.reusable_bytes;
    census->storage = region_bytes(&heap->blocks) - free_bytes;
    census->untouched = region_untouched_bytes(&heap->blocks);
    int64_t untouched_and_free = MIN(census->untouched, free_bytes);
    census->untouched -= untouched_and_free;
    census->reserve += free_bytes - untouched_and_free;
    return true;
}

static struct manager *create(const struct manager_setup *setup)
{
    static const struct plan plan = {0, allocate, collect_all};
    static const struct cycle cycle = {start, step, .is_continuous = true};
    static const struct layout layouts[] = {
        {play_4, walk, locate}, {play_8, walk, locate}, {play_16, walk, locate}};
    struct fixed_heap *heap = g_new0(struct fixed_heap, 1);
    struct collector *collector = collector_in(heap);
    incremental_start(&heap->incremental, setup, &plan, &cycle);
    uint32_t word_shift = 2 + setup->type->chosen[OPTION_WORDS];
    uint32_t bytes = pointer_bytes(setup->arena) << word_shift;
    heap->size = (struct block_size){bytes, __builtin_ctz(bytes), word_shift,
                                     bytes - pointer_bytes(setup->arena)};
    heap->makes_flat_arrays = setup->type->chosen[OPTION_ARRAYS] == FLAT_IF_POSSIBLE;
    region_start(&heap->blocks, &collector->pool, REGION_LARGE, 2);
    region_start(&heap->descriptors, &collector->pool, REGION_METADATA, 1);
    collector->manager.layout = &layouts[setup->type->chosen[OPTION_WORDS]];
    collector->manager.write = shade_overwritten;
    collector->manager.least_room = least_room;
    collector->manager.take_census = take_census;
    return collector_open(collector);
}

static const char *find_conflict(const uint64_t *chosen)
{
    return schedule_conflict(chosen, USUAL_QUANTUM);
}

const struct manager_type fixedblock_type = {
    "fixedblock",
    COLLECTOR,
    "real-time: objects are chains and trees of equal blocks, and never move",
    create,
    (const struct manager_option[]){
        SCHEDULE_OPTIONS, {"words", {"4", "8", "16"}}, {"arrays", {"flat", "tree"}}, {0}},
    {SCHEDULE_WORK, USUAL_UTILISATION, USUAL_WINDOW, USUAL_QUANTUM, EIGHT, FLAT_IF_POSSIBLE},
    find_conflict,
    .has_layout = true,
    .is_scheduled = true};
