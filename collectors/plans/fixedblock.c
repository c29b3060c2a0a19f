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
#include "collectors/plan.h"
#include "collectors/spaces/fixed_heap.h"
#include "sim/interface/accesses.h"

#define OPERATIONS(X)                                                                              \
    X(FIXED_SHADE)                                                                                 \
    X(FIXED_SCAN)                                                                                  \
    X(FIXED_SWEEP)

DEFINE_OPERATIONS(OPERATIONS)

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
    static REPLAY_LOOP void play_##words(struct manager *manager, const probe *at,                 \
                                         const probe *end)                                         \
    {                                                                                              \
        play_accesses(manager, at, end, walk_##words, NULL, NULL);                                 \
    }

DEFINE_PLAY(4, 2)
DEFINE_PLAY(8, 3)
DEFINE_PLAY(16, 4)

static const struct layout layouts[] = {[FOUR_WORDS] = {play_4, walk, locate},
                                        [EIGHT_WORDS] = {play_8, walk, locate},
                                        [SIXTEEN_WORDS] = {play_16, walk, locate}};

INLINE void shade(struct fixed_heap *heap, struct arena *arena, address block)
{
    if (!block)
        return;
    count_one(arena, FIXED_SHADE);
    uint32_t descriptor = load32(arena, descriptor_of(heap, block));
    invariant(descriptor & IN_USE);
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

INLINE void shade_for_barrier(struct tracer tracer, address block)
{
    shade((struct fixed_heap *)tracer.collector, tracer.arena, block);
}

DEFINE_SNAPSHOT_BARRIER(shade_for_barrier)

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
        } else if (!is_empty(&heap->incremental.snapshot.roots)) {
            shade(heap, arena, pop(arena, &heap->incremental.snapshot.roots));
        } else {
            heap->unswept = heap->blocks.base + heap->blocks.used_top * PAGE_BYTES;
            stop_marking(&heap->incremental);
            return;
        }
    }
}

/* Sweeps from the top down, which leaves the lowest run first on the free list. */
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

static void start_cycle(struct incremental *incremental)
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

static void start(struct collector *collector, const struct manager_setup *setup)
{
    static const struct cycle cycle = {start_cycle, step, .is_continuous = true};
    incremental_start((struct incremental *)collector, setup, &cycle);
    collector->manager.layout =
        &layouts[option_value(choices_of(setup->type), "words", EIGHT_WORDS)];
    collector->manager.least_room = room_in_blocks;
}

static const char *find_conflict(struct choices choices)
{
    return schedule_conflict(choices, USUAL_QUANTUM);
}

static const struct plan plan = {
    .bytes = sizeof(struct fixed_heap),
    .spaces = {{&fixed_block_kind, offsetof(struct fixed_heap, space)}},
    .barrier = {&snapshot_barrier, offsetof(struct fixed_heap, incremental.snapshot)},
    .layout = &layouts[EIGHT_WORDS],
    .trigger = force_cycle,
    .allocate = allocate_in_blocks,
    .collect_all = collect_all,
    .start = start,
    .conflict = find_conflict,
};

#define OPTIONS(X) SCHEDULE_OPTIONS(X, SCHEDULE_WORK, USUAL_QUANTUM) FIXED_BLOCK_OPTIONS(X)

DEFINE_COLLECTOR(
    fixedblock, OPTIONS, .name = "fixedblock", .rank = 240,
    .summary = "real-time: objects are chains and trees of equal blocks, and never move",
    .operations = own_operations, .calibrations = CALIBRATIONS("", "arrays=tree"),
    .has_layout = true, .reads_clocks = is_scheduled_by_time)
