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
#include "collectors/fixed_heap.h"
#include "sim/interface/accesses.h"

enum { OPTION_WORDS = SCHEDULE_OPTION_COUNT, OPTION_ARRAYS };
enum { FOUR, EIGHT, SIXTEEN };
enum { FLAT_IF_POSSIBLE, ALWAYS_TREES };
enum { USUAL_QUANTUM = 4 << 10, POISON = 0xdb };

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
                add_free_run(heap, above, run_end);
            run_end = block;
        }
    }
    add_free_run(heap, bottom, run_end);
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

/* The warm-up may have taken more pages than the heap's size. */
static void collect_all(struct collector *collector)
{
    collect_in_one_pause(collector);
    if (collector->manager.mutator->phase == BEGINNING)
        release_free_pages((struct fixed_heap *)collector);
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
    static const struct plan plan = {0, allocate_in_blocks, collect_all};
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
    collector->manager.least_room = room_in_blocks;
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
