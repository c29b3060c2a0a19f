/* Metronome (Bacon, Cheng and Rajan, 2003): incremental mark-sweep that moves objects only to
 * defragment.
 *
 * An object's second word leads to its current copy, and the program reads it through a barrier.
 * A cycle that leaves too few free pages empties the sparsest blocks. The next cycle's marking
 * mends the pointers to the old copies, and its sweep frees their blocks.
 *
 * An object over ARRAYLET_BYTES is a spine, which holds its first bytes, and arraylets with the
 * rest. Arraylets are all of one size, so their class needs no defragmenting.
 *
 * Left out: the lazy barrier reads the current copy's word even when the pointer is to an old one.
 */
#include "collectors/incremental.h"
#include "collectors/plan.h"
#include "collectors/spaces/large_objects.h"
#include "collectors/spaces/mark_sweep.h"
#include "sim/interface/accesses.h"

#define OPERATIONS(X)                                                                              \
    X(METRONOME_SHADE)                                                                             \
    X(METRONOME_PIECE) /* an arraylet is allocated, or traced */                                   \
    X(METRONOME_SWEEP) /* a cell of a block that is being emptied */                               \
    X(READ_BARRIER_EAGER)                                                                          \
    X(READ_BARRIER_LAZY)                                                                           \
    X(ARRAYLET_ACCESS)

DEFINE_OPERATIONS(OPERATIONS)

enum { LARGE, SMALL };
enum { EAGER, LAZY };

enum {
    FORWARD = WORD_BYTES,
    LEAST_SPINE_BYTES = 16,      /* of the trace's, so that a Java array's length is there */
    MOST_SPLIT_BYTES = 16 << 20, /* a larger object takes whole pages, which it need not touch */
    USUAL_QUANTUM = 64 << 10,
    STACK_ROOTS = 256,
    GEOMETRIC_BLOCK_BYTES = 16 << 10,
    SURVEY_WORK_BYTES = GEOMETRIC_BLOCK_BYTES / 16
};

struct metronome {
    struct incremental incremental;
    struct large_space large;
    struct mark_sweep_space small;
    bool is_lazy, has_moved;
    address scanning; /* an object that is being scanned a piece at a time */
    uint64_t scanned_bytes;
    unsigned next_class;     /* to defragment */
    uint64_t lacking_blocks; /* that defragmenting is yet to free */
    address emptying, next_cell;
};

INLINE struct cell_heap *cells_in(struct collector *collector)
{
    return &((struct metronome *)collector)->small.cells;
}

INLINE struct large_heap *large_in(struct collector *collector)
{
    return &((struct metronome *)collector)->large.heap;
}

INLINE bool is_split(const struct shape *shape)
{
    return shape->padded_bytes - (ARRAYLET_BYTES + LEAST_SPINE_BYTES) < MOST_SPLIT_BYTES;
}

/* How many of the trace's bytes are in the spine, before its pointers to the arraylets. */
INLINE uint32_t inline_bytes(const struct shape *shape)
{
    return LEAST_SPINE_BYTES + (uint32_t)(shape->padded_bytes - LEAST_SPINE_BYTES) % ARRAYLET_BYTES;
}

INLINE uint64_t arraylet_count(const struct shape *shape)
{
    return is_split(shape) ? (shape->padded_bytes - LEAST_SPINE_BYTES) / ARRAYLET_BYTES : 0;
}

INLINE uint64_t spine_bytes(const struct manager *manager, const struct shape *shape)
{
    if (likely(!is_split(shape)))
        return manager->payload_offset + shape->padded_bytes;
    return manager->payload_offset + inline_bytes(shape) +
           align_up(arraylet_count(shape) * pointer_bytes(manager->arena), WORD_BYTES);
}

INLINE struct piece find_piece(struct manager *manager, address object, const struct shape *shape,
                               uint64_t offset, bool is_charged)
{
    address payload = object + manager->payload_offset;
    if (likely(!is_split(shape)))
        return (struct piece){payload + offset, UINT64_MAX / 2};
    uint32_t first = inline_bytes(shape);
    if (offset < first)
        return (struct piece){payload + offset, first - offset};
    count_many(manager->arena, ARRAYLET_ACCESS, is_charged);
    uint32_t index = (uint32_t)(offset - first) / ARRAYLET_BYTES;
    uint64_t within = (uint32_t)(offset - first) % ARRAYLET_BYTES;
    uint64_t place = (uint64_t)index << ARRAYLET_SHIFT | within;
    return (struct piece){follow_spine(manager->arena, payload + first, place, is_charged),
                          ARRAYLET_BYTES - within};
}

DEFINE_WALK_AND_LOCATE(find_piece)

INLINE void forward_on_load(struct manager *manager, address object)
{
    count_one(manager->arena, READ_BARRIER_EAGER);
    read_forwarding_word(manager->arena, object);
}

INLINE void forward_on_use(struct manager *manager, address object)
{
    count_one(manager->arena, READ_BARRIER_LAZY);
    read_forwarding_word(manager->arena, object);
}

static REPLAY_LOOP void play_eagerly(struct manager *manager, const probe *at, const probe *end)
{
    play_accesses(manager, at, end, walk, NULL, forward_on_load);
}

static REPLAY_LOOP void play_lazily(struct manager *manager, const probe *at, const probe *end)
{
    play_accesses(manager, at, end, walk, forward_on_use, NULL);
}

static const struct layout layouts[] = {
    [EAGER] = {play_eagerly, walk, locate, .sees_loads = true, .forwards = true},
    [LAZY] = {play_lazily, walk, locate, .forwards = true}};

INLINE bool mark(struct tracer tracer, address object)
{
    struct collector *collector = tracer.collector;
    return likely(object >= cells_in(collector)->blocks.region.base)
               ? cell_mark(tracer.arena, cells_in(collector), object)
               : large_mark(large_in(collector), object);
}

INLINE address shade(struct tracer tracer, address object)
{
    if (!object)
        return object;
    count_one(tracer.arena, METRONOME_SHADE);
    object = load64(tracer.arena, object + FORWARD);
    return mark(tracer, object) ? survive(tracer, object, true).object : object;
}

INLINE void shade_field(struct tracer tracer, address field)
{
    visit_field(tracer, field, shade);
}

DEFINE_SNAPSHOT_BARRIER(shade)

static OUT_OF_LINE uint64_t scan_piece(struct metronome *metronome)
{
    struct collector *collector = &metronome->incremental.collector;
    struct tracer tracer = tracer_of(collector);
    const struct shape *shape = shape_in(collector, load64(tracer.arena, metronome->scanning));
    uint64_t from = metronome->scanned_bytes;
    struct piece piece =
        collector->manager.layout->walk(&collector->manager, metronome->scanning, shape, from);
    uint64_t bytes = MIN(piece.bytes, shape->run_count ? STEP_BYTES : shape->padded_bytes);
    count_one(tracer.arena, METRONOME_PIECE);
    if (from && piece.bytes == ARRAYLET_BYTES && from >= inline_bytes(shape))
        mark(tracer, piece.start);
    scan_part(tracer, shape, piece.start - from, from, from + bytes, shade_field);
    metronome->scanned_bytes += bytes;
    if (metronome->scanned_bytes >= shape->padded_bytes)
        metronome->scanning = metronome->scanned_bytes = 0;
    return shape->run_count ? bytes : STEP_BYTES / 8;
}

/* From here the marks are what is in the heap, and the survey makes the rest free. */
static void start_sweeping(struct incremental *incremental)
{
    struct collector *collector = &incremental->collector;
    large_sweep(large_in(collector), false);
    cells_start_survey(cells_in(collector));
    stop_marking(incremental);
}

static uint64_t mark_some(struct metronome *metronome)
{
    struct incremental *incremental = &metronome->incremental;
    struct collector *collector = &incremental->collector;
    struct tracer tracer = tracer_of(collector);
    uint64_t work = 0;
    while (work < STEP_BYTES) {
        if (unlikely(metronome->scanning)) {
            work += scan_piece(metronome);
        } else if (!is_empty(&collector->gray)) {
            address object = pop(tracer.arena, &collector->gray);
            uint64_t header = load64(tracer.arena, object);
            uint64_t bytes = shape_in(collector, header)->padded_bytes;
            if (unlikely(bytes > STEP_BYTES)) {
                metronome->scanning = object;
                continue;
            }
            scan(tracer, object, header, shade);
            work += collector->manager.payload_offset + bytes;
        } else if (!is_empty(&incremental->snapshot.roots)) {
            shade(tracer, pop(tracer.arena, &incremental->snapshot.roots));
            work += MARK_GRAIN;
        } else {
            start_sweeping(incremental);
            break;
        }
    }
    return work;
}

/* Sets out to free enough blocks that the next cycle need not start at once. */
static void plan_defragmenting(struct metronome *metronome)
{
    struct incremental *incremental = &metronome->incremental;
    struct collector *collector = &incremental->collector;
    int64_t wanted = (int64_t)MAX(incremental->most_cycle_bytes, incremental->cycle_bytes) * 3 / 2;
    int64_t lacking = wanted - pool_room(&collector->pool) * PAGE_BYTES;
    metronome->lacking_blocks =
        collector->is_cramped ? UINT64_MAX : divide_up(MAX(lacking, 0), GEOMETRIC_BLOCK_BYTES);
    metronome->next_class = 0;
    collector->is_cramped = false;
    metronome->small.space.reusable_bytes = cells_in(collector)->free_bytes;
    incremental->phase = metronome->lacking_blocks ? DEFRAGMENTING : IDLE;
}

INLINE address take_cell_if_room(struct collector *collector, struct size_class *class)
{
    if (unlikely(!class->free) && !cells_refill(cells_in(collector), class, false))
        return 0;
    return cell_take(collector->manager.arena, cells_in(collector), class);
}

static void move(struct metronome *metronome, address object, struct size_class *class)
{
    struct collector *collector = &metronome->incremental.collector;
    struct manager *manager = &collector->manager;
    address copy = take_cell_if_room(collector, class);
    if (!copy)
        return;
    uint64_t header = load64(manager->arena, object);
    const struct shape *shape = shape_in(collector, header);
    count_one(manager->arena, EVACUATE);
    copy_words(manager->arena, copy, object, spine_bytes(manager, shape));
    store64(manager->arena, copy + FORWARD, copy);
    store64(manager->arena, object + FORWARD, copy);
    payload_moved(manager->mutator, header_slot(header), object + manager->payload_offset,
                  copy + manager->payload_offset, shape);
    cells_in(collector)->taken_bytes -= SIMULATED ? class->cell_bytes : 0;
    metronome->has_moved = true;
}

static uint64_t empty_some(struct metronome *metronome)
{
    struct cell_heap *cells = &metronome->small.cells;
    struct arena *arena = cells->blocks.arena;
    struct size_class *class = &cells->classes[metronome->next_class - 1];
    address block = metronome->emptying;
    address end = block + BLOCK_HEADER_BYTES + (uint64_t)class->cells_per_block * class->cell_bytes;
    address cell = MAX(metronome->next_cell, block + BLOCK_HEADER_BYTES);
    for (address stop = MIN(cell + STEP_BYTES, end); cell < stop; cell += class->cell_bytes) {
        count_one(arena, METRONOME_SWEEP);
        if (load32(arena, mark_word(cells, cells->marks, cell)) & mark_bit(cell))
            move(metronome, cell, class);
    }
    metronome->next_cell = cell < end ? cell : 0;
    if (cell == end)
        block_list_remove(&cells->blocks, &metronome->emptying, block);
    return STEP_BYTES;
}

static uint64_t pick_some(struct metronome *metronome)
{
    struct cell_heap *cells = &metronome->small.cells;
    if (!metronome->lacking_blocks || metronome->next_class == cells->class_count) {
        metronome->incremental.phase = IDLE;
        return 0;
    }
    struct size_class *class = &cells->classes[metronome->next_class++];
    if (class->cell_bytes != ARRAYLET_BYTES)
        metronome->lacking_blocks -=
            cells_pick_sparse(cells, class, metronome->lacking_blocks, &metronome->emptying);
    return SURVEY_WORK_BYTES;
}

static uint64_t step(struct incremental *incremental)
{
    struct metronome *metronome = (struct metronome *)incremental;
    if (incremental->phase == MARKING)
        return mark_some(metronome);
    if (incremental->phase == DEFRAGMENTING)
        return metronome->emptying ? empty_some(metronome) : pick_some(metronome);
    if (!cells_survey_block(cells_in(&incremental->collector)))
        plan_defragmenting(metronome);
    return SURVEY_WORK_BYTES;
}

static void start_cycle(struct incremental *incremental)
{
    cells_clear_marks(cells_in(&incremental->collector));
}

/* The eager barrier keeps the pointers on the stack current, so a move has to mend them. The roots
 * taken last stand for the stack; the rest are globals, which the barrier sees as they are loaded.
 */
static void mend_roots(struct incremental *incremental)
{
    struct metronome *metronome = (struct metronome *)incremental;
    struct manager *manager = &incremental->collector.manager;
    const uint32_t *slots;
    size_t roots = metronome->has_moved && !metronome->is_lazy
                       ? manager->mutator->find_roots(manager->mutator, &slots)
                       : 0;
    count_many(manager->arena, ROOT, MIN(roots, STACK_ROOTS));
    for (size_t index = roots - MIN(roots, STACK_ROOTS); index < roots; index++)
        read_forwarding_word(manager->arena, reference_to(manager, slots[index]));
    metronome->has_moved = false;
}

/* Takes a cell or pages, marked if a cycle is marking. Returns 0 if there is no room. */
INLINE address take_marked(struct incremental *incremental, uint64_t bytes, bool zeroed)
{
    struct collector *collector = &incremental->collector;
    address object;
    if (unlikely(bytes > USUAL_SMALL_BYTES)) {
        object = large_allocate(large_in(collector), bytes, zeroed);
    } else {
        count_one(collector->manager.arena, CELL_ALLOCATE);
        object = take_cell_if_room(collector, class_for(cells_in(collector), bytes));
        if (object && zeroed)
            zero_words(collector->manager.arena, object, bytes);
    }
    if (object && incremental->phase == MARKING)
        mark(tracer_of(collector), object);
    return object;
}

/* Gives a spine its arraylets, or returns false; the spine and those it got are then garbage. */
static OUT_OF_LINE bool add_arraylets(struct incremental *incremental, address spine,
                                      const struct shape *shape)
{
    struct manager *manager = &incremental->collector.manager;
    address entry = spine + manager->payload_offset + inline_bytes(shape);
    for (uint64_t count = arraylet_count(shape); count;
         count--, entry += pointer_bytes(manager->arena)) {
        count_one(manager->arena, METRONOME_PIECE);
        address arraylet = take_marked(incremental, ARRAYLET_BYTES, needs_zeroing(shape));
        if (!arraylet)
            return false;
        store_reference(manager->arena, entry, arraylet);
    }
    return true;
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    struct incremental *incremental = (struct incremental *)manager;
    pace(incremental, object_bytes(&incremental->collector, shape));
    for (unsigned failures = 0;; failures = force_cycle(&incremental->collector, failures)) {
        address object =
            take_marked(incremental, spine_bytes(manager, shape), needs_zeroing(shape));
        if (unlikely(!object))
            continue;
        store64(manager->arena, object, identity);
        store64(manager->arena, object + FORWARD, object);
        if (unlikely(is_split(shape)) && !add_arraylets(incremental, object, shape))
            continue;
        if (incremental->phase != IDLE)
            add_survivor(&incremental->collector, shape, 1);
        return object;
    }
}

static uint64_t room_for(struct collector *collector, uint64_t bytes)
{
    struct space *space = collector->spaces[bytes > USUAL_SMALL_BYTES ? LARGE : SMALL];
    return space->kind->least_room(space, bytes);
}

static uint64_t least_room(struct manager *manager, const struct shape *shape)
{
    struct collector *collector = (struct collector *)manager;
    return room_for(collector, spine_bytes(manager, shape)) +
           arraylet_count(shape) * room_for(collector, ARRAYLET_BYTES);
}

static void start_geometric_cells(struct space *space, struct choices choices)
{
    (void)choices;
    cells_start(cells_of(space), &space->collector->pool, GEOMETRIC_CELLS, USUAL_SMALL_BYTES);
}

/* The cycle above marks and sweeps these cells itself, a step at a time. The blocks that one cycle
 * empties are freed only by the next, so defragmenting takes two. */
static const struct space_kind geometric_kind = {.defragmenting_tries = 2,
                                                 .start = start_geometric_cells,
                                                 .least_room = mark_sweep_room,
                                                 .take_census = mark_sweep_census};

static void start(struct collector *collector, const struct manager_setup *setup)
{
    static const struct cycle cycle = {start_cycle, step, mend_roots};
    struct metronome *metronome = (struct metronome *)collector;
    incremental_start(&metronome->incremental, setup, &cycle);
    metronome->is_lazy = option_value(choices_of(setup->type), "barrier", EAGER) == LAZY;
    collector->manager.payload_offset += WORD_BYTES;
    collector->manager.layout = &layouts[metronome->is_lazy];
    collector->manager.least_room = least_room;
}

static const char *find_conflict(struct choices choices)
{
    return schedule_conflict(choices, USUAL_QUANTUM);
}

static const struct plan plan = {
    .bytes = sizeof(struct metronome),
    .spaces = {[LARGE] = {&large_kind, offsetof(struct metronome, large)},
               [SMALL] = {&geometric_kind, offsetof(struct metronome, small)}},
    .eden = SMALL,
    .large = LARGE,
    .barrier = {&snapshot_barrier, offsetof(struct metronome, incremental.snapshot)},
    .layout = &layouts[EAGER],
    .trigger = force_cycle,
    .allocate = allocate,
    .collect_all = collect_in_one_pause,
    .start = start,
    .conflict = find_conflict,
};

#define OPTIONS(X)                                                                                 \
    SCHEDULE_OPTIONS(X, SCHEDULE_TIME, USUAL_QUANTUM) X(EAGER, "barrier", {"eager", "lazy"})

DEFINE_COLLECTOR(metronome, OPTIONS, .name = "metronome", .rank = 230,
                 .summary = "real-time: incremental mark-sweep with arraylets and a read barrier",
                 .operations = own_operations,
                 .calibrations = CALIBRATIONS("schedule=work", "schedule=work:barrier=lazy"),
                 .has_layout = true, .reads_clocks = is_scheduled_by_time)
