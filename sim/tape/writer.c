/* The second pass: turns events into steps, writes, probes and calls, and adds the holds and the
 * oracles' frees. It only reads the history. */
#include "sim/tape/writer.h"

#include "oracle/clock_lists.h"
#include "oracle/needs.h"
#include "oracle/sites.h"
#include "oracle/source.h"
#include "sim/tape/blanks.h"
#include "sim/tape/calls.h"
#include "sim/tape/shape_table.h"
#include "sim/tape/slots.h"
#include "support/fail.h"
#include "traces/binary_scan.h"
#include "traces/notes.h"

#include <assert.h>

#define INLINE static inline __attribute__((always_inline))

/* All that an access needs to know of its object, in one cache line. */
struct taped_object {
    uint32_t slot : 31, has_blanks : 1;
    uint32_t last_need;
    struct field_tree fields; /* a copy of the history's */
};

struct pass {
    const struct history *history;
    struct block_builder *block;
    struct taped_object *objects;
    uint32_t *targets; /* by cell of the history's pool: what that field points to now, or 0 */
    struct shape_table shapes;
    struct slots slots;
    struct blanks blanks;
    bool follows_blanks;
    struct clock_lists deaths[ORACLE_PROGRAM];
    ARRAY(uint32_t) freed; /* by the program since the last allocation, in its order */
    struct need_judge needs;
    struct call_writer calls;
    uint64_t reachable_bytes, beginnings;
    uint32_t clock;
    uint32_t reallocated; /* the old object, if the last allocation was a realloc */
    struct tape_summary summary;
};

INLINE uint32_t slot_of(const struct pass *pass, uint32_t object)
{
    return pass->objects[object].slot;
}

/* Where the target of the cursor's next field is kept, or null after the last field. */
INLINE uint32_t *next_target(const struct pass *pass, struct field_cursor *cursor)
{
    const uint32_t *field = next_field(&pass->history->pool, cursor);
    return field ? pass->targets + (field - pass->history->pool.cells.items) : NULL;
}

/* Null if no pointer is ever written there. */
INLINE uint32_t *target_at(const struct pass *pass, uint32_t object, uint64_t offset)
{
    struct field_cursor cursor =
        fields_in(&pass->history->pool, pass->objects[object].fields, offset, 1);
    return next_target(pass, &cursor);
}

INLINE void note_use(struct pass *pass, uint32_t object)
{
    if (is_need(&pass->needs, object, pass->clock))
        pass->objects[object].last_need = pass->clock;
}

static void add_holds(struct pass *pass)
{
    const struct history *history = pass->history;
    uint32_t index = history->records.items[pass->clock].first_hold;
    for (; index; index = history->holds.items[index].next) {
        const struct hold *hold = &history->holds.items[index];
        block_add_hold(pass->block, slot_of(pass, hold->object), pass->clock, hold->until);
    }
}

/* An object that the program never frees needs no slot once it is unreachable. */
static void note_death(struct pass *pass, enum oracle oracle, uint32_t object)
{
    const struct object_record *record = &pass->history->records.items[object];
    pass->reachable_bytes -= oracle == ORACLE_REACH ? record->bytes : 0;
    bool program_is_last = record->program != NEVER && record->program >= record->reach;
    if (oracle != (program_is_last ? ORACLE_PROGRAM : ORACLE_REACH))
        return;
    slots_return(&pass->slots, slot_of(pass, object), record->bytes);
    if (pass->objects[object].has_blanks)
        blanks_remove(&pass->blanks, slot_of(pass, object));
}

static void add_deaths(struct pass *pass)
{
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++) {
        const struct clock_lists *deaths = &pass->deaths[oracle];
        for (uint32_t object = deaths->first[pass->clock]; object; object = deaths->next[object]) {
            if (object != pass->reallocated)
                block_add_free(pass->block, oracle, slot_of(pass, object));
            note_death(pass, oracle, object);
        }
        block_add_free(pass->block, oracle, 0);
    }
    for (size_t index = 0; index < pass->freed.count; index++)
        note_death(pass, ORACLE_PROGRAM, pass->freed.items[index]);
    pass->freed.count = 0;
}

static void make_blank(struct pass *pass, uint32_t object, uint64_t offset, uint64_t bytes)
{
    uint64_t object_bytes = pass->history->records.items[object].bytes;
    if (object_bytes >= SMALLEST_BLANK_OBJECT && bytes && pass->follows_blanks) {
        blanks_add(&pass->blanks, slot_of(pass, object), object_bytes, offset, bytes);
        pass->objects[object].has_blanks = true;
    }
}

static void add_link(struct pass *pass, uint32_t object, uint64_t offset, uint32_t target)
{
    uint32_t *kept = target_at(pass, object, offset);
    assert(kept); /* the first pass made this field, at the same event */
    *kept = target;
    block_add_write(pass->block, slot_of(pass, object), offset, slot_of(pass, target), false);
}

static void finish_realloc(struct pass *pass, union step step, uint32_t old)
{
    const struct history *history = pass->history;
    struct reallocation reallocation = {slot_of(pass, old), 0, history->records.items[old].bytes};
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        reallocation.dies_under |= (death_time(history, old, oracle) == pass->clock) << oracle;
    pass->objects[old].last_need = pass->clock;
    step.kind = STEP_REALLOC;
    block_add_long_step(pass->block, step, (union step){.reallocation = reallocation});
    array_push(pass->freed, old);

    struct taped_object *new = &pass->objects[pass->clock];
    uint64_t copied = MIN(reallocation.bytes, history->records.items[pass->clock].bytes);
    if (new->has_blanks && copied)
        new->has_blanks = blanks_inherit(&pass->blanks, step.slot, reallocation.slot, copied);
    struct field_cursor cursor = copied_fields(history, pass->clock, old);
    for (const uint32_t *target; (target = next_target(pass, &cursor));)
        if (*target)
            add_link(pass, pass->clock, cursor.offset, *target);
}

static void add_allocation(struct pass *pass, const struct event *event)
{
    const struct history *history = pass->history;
    tell_time(&pass->calls);
    add_holds(pass);
    add_deaths(pass);
    uint32_t object = ++pass->clock;
    union step step = {.kind = STEP_NEW,
                       .slot = slots_take(&pass->slots, event->bytes),
                       .shape =
                           shape_of_object(&pass->shapes, history, object, event->class_number)};
    if (!step.slot)
        fail(
            "%s: allocation %u exceeds the limit of 2^%d live objects; a large one counts once for "
            "each %d bytes, rounded up to a power of two",
            history->trace_name, object, SLOT_BITS, WINDOW_BYTES);
    pass->objects[object] = (struct taped_object){
        .slot = step.slot, .last_need = object, .fields = history->states.items[object].fields};
    make_blank(pass, object, 0, event->bytes);
    const struct shape *shape = &pass->shapes.shapes.items[step.shape];
    block_add_reachable(pass->block, pass->reachable_bytes += event->bytes);
    block_add_site(pass->block, history->records.items[object].site);
    pass->summary.padded_bytes += shape->padded_bytes;
    pass->summary.alignment_bytes += shape->alignment;

    pass->reallocated = event->kind == EVENT_REALLOC ? event->target : 0;
    if (pass->reallocated)
        finish_realloc(pass, step, event->target);
    else
        block_add_step(pass->block, step);
}

INLINE void erase_pointers(struct pass *pass, const struct taped_object *object, uint64_t offset,
                           uint64_t bytes, bool forgotten)
{
    struct field_cursor cursor = fields_in(&pass->history->pool, object->fields, offset, bytes);
    for (uint32_t *target; (target = next_target(pass, &cursor));) {
        if (*target)
            block_add_write(pass->block, object->slot, cursor.offset, 0, forgotten);
        *target = 0;
    }
}

INLINE void add_store(struct pass *pass, struct taped_object *object, uint64_t offset,
                      uint64_t bytes)
{
    if (G_UNLIKELY(object->has_blanks) && bytes)
        object->has_blanks = blanks_write(&pass->blanks, object->slot, offset, bytes);
    block_add_access(pass->block, object->slot, offset, bytes);
}

INLINE void add_load(struct pass *pass, uint32_t object, uint64_t offset, uint64_t bytes)
{
    uint32_t slot = slot_of(pass, object);
    if (G_UNLIKELY(pass->objects[object].has_blanks) && bytes &&
        blanks_overlap(&pass->blanks, slot, offset, bytes)) {
        block_add_read(pass->block, slot, offset, bytes);
        return;
    }
    block_add_access(pass->block, slot, offset, bytes);
    if (pass->block->grain_words == 1 && bytes == pass->history->totals.pointer_bytes) {
        const uint32_t *target = target_at(pass, object, offset);
        if (target && *target)
            block_add_loaded(pass->block, slot_of(pass, *target));
    }
}

/* A discard is no use, so an oracle may have freed its object, and the slot may be another's. */
static void add_discard(struct pass *pass, const struct event *event)
{
    const struct object_record *record = &pass->history->records.items[event->object];
    if (record->program == NEVER && record->reach < pass->clock)
        return;
    union step step = {.kind = STEP_DISCARD, .slot = slot_of(pass, event->object)};
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        step.shape |= (death_time(pass->history, event->object, oracle) >= pass->clock) << oracle;
    block_add_range(pass->block, step, event->offset, event->bytes);
    make_blank(pass, event->object, event->offset, event->bytes);
}

static void add_other(struct pass *pass, const struct event *event)
{
    const struct history *history = pass->history;
    switch (event->kind) {
    case EVENT_ROOT:
        note_use(pass, event->target);
        break;
    case EVENT_REFER:
    case EVENT_USE:
        note_use(pass, event->object);
        break;
    case EVENT_LINK:
        note_use(pass, event->object);
        note_use(pass, event->target);
        add_store(pass, &pass->objects[event->object], event->offset,
                  history->totals.pointer_bytes);
        add_link(pass, event->object, event->offset, event->target);
        break;
    case EVENT_FORGET: /* a dead source's slot may be another object's by now */
        if (death_time(history, event->object, ORACLE_REACH) >= pass->clock)
            erase_pointers(pass, &pass->objects[event->object], event->offset, 1, true);
        break;
    case EVENT_FREE:
        array_push(pass->freed, event->object);
        add_call(&pass->calls, PROGRAM_FREE, slot_of(pass, event->object));
        break;
    case EVENT_NEW:
    case EVENT_REALLOC:
        add_allocation(pass, event);
        break;
    case EVENT_WORK:
        pass->block->work += event->number;
        pass->calls.instructions += event->number;
        break;
    case EVENT_DISCARD:
        add_discard(pass, event);
        break;
    case EVENT_TOUCH:
    case EVENT_RELEASE:
        block_add_range(
            pass->block,
            (union step){.kind = event->kind == EVENT_TOUCH ? STEP_TOUCH : STEP_RELEASE},
            event->offset, event->bytes);
        break;
    case EVENT_MISS:
        block_add_miss(pass->block, event->offset);
        break;
    case EVENT_SAMPLE:
    case EVENT_KERNEL:
        block_add_timing(pass->block, event->kind == EVENT_SAMPLE ? STEP_SAMPLE : STEP_KERNEL,
                         event->data, event->bytes);
        break;
    case EVENT_BEGIN:
    case EVENT_FORK:
        block_add_misses(pass->block);
        if (++pass->beginnings == count_beginnings(&history->totals))
            block_add_step(pass->block, (union step){.kind = STEP_BEGIN});
        /* fall through */
    default:
        add_notice(&pass->calls, event);
    }
}

INLINE void add_event(void *context, const struct event *event)
{
    struct pass *pass = context;
    if (event->kind > EVENT_STORE) {
        add_other(pass, event);
        return;
    }
    count_turn(&pass->needs.turns, event->object);
    note_use(pass, event->object);
    if (event->kind == EVENT_LOAD) {
        add_load(pass, event->object, event->offset, event->bytes);
    } else {
        add_store(pass, &pass->objects[event->object], event->offset, event->bytes);
        erase_pointers(pass, &pass->objects[event->object], event->offset, event->bytes, false);
    }
}

static struct clock_lists sort_by_death(const struct history *history, enum oracle oracle)
{
    struct clock_lists deaths = clock_lists_start(history->totals.objects);
    for (uint32_t object = history->totals.objects; object; object--) /* so the oldest goes first */
        if (death_time(history, object, oracle) != NEVER)
            clock_lists_add(&deaths, death_time(history, object, oracle), object);
    return deaths;
}

/* Returns each object's last need, for the caller to free. The pass's large tables go before the
 * summary's come, so that they never add up. */
static uint32_t *write_blocks(struct pass *pass, struct input *trace)
{
    const struct history *history = pass->history;
    size_t count = (size_t)history->totals.objects + 1;
    pass->objects = memory_reserve(count * sizeof *pass->objects);
    pass->targets = memory_reserve(array_bytes(history->pool.cells));
    memory_prefer_huge_pages(pass->objects, count * sizeof *pass->objects);
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        pass->deaths[oracle] = sort_by_death(history, oracle);

    input_rewind(trace);
    scan_binary_trace(trace, NULL, add_event, pass);
    assert(pass->clock == history->totals.objects);
    add_holds(pass); /* for a `begin` that no allocation follows */
    add_deaths(pass);
    block_builder_finish(pass->block);

    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        clock_lists_free(&pass->deaths[oracle]);
    memory_release(pass->targets, array_bytes(history->pool.cells));
    uint32_t *last_needs = g_new(uint32_t, count);
    for (size_t object = 0; object < count; object++)
        last_needs[object] = pass->objects[object].last_need;
    memory_release(pass->objects, count * sizeof *pass->objects);
    return last_needs;
}

/* A line each, from site 0, which is unknown. */
static void write_site_names(const struct history *history, struct frame_writer *frames)
{
    g_autoptr(GString) names = g_string_new("unknown");
    for (guint index = 0; index < history->sites->len; index++)
        g_string_append(g_string_append_c(names, '\n'), history->sites->pdata[index]);
    frame_write(frames, names->str, names->len + 1);
}

static void write_summary(struct pass *pass, const uint32_t *last_needs,
                          struct frame_writer *frames)
{
    struct byte_clock timeline = byte_clock_start(pass->history);
    measure_placements(&timeline, &pass->summary.placements);
    bool by_peak = lack_that_voids(pass->history->notes->str, oracle_names[ORACLE_LIVE]);
    json_auto_t *ranked = rank_sites(&timeline, &pass->summary.placements, last_needs, by_peak);
    byte_clock_free(&timeline);
    g_autofree char *sites = json_dumps(ranked, JSON_COMPACT);
    uint64_t position = frames->position;
    pass->summary.slots = pass->slots.highest + 1;
    frame_write(frames, &pass->summary, sizeof pass->summary);
    frame_write(frames, pass->shapes.shapes.items, array_bytes(pass->shapes.shapes));
    frame_write(frames, pass->shapes.runs.items, array_bytes(pass->shapes.runs));
    frame_write(frames, pass->history->notes->str, pass->history->notes->len + 1);
    frame_write(frames, sites, strlen(sites) + 1);
    write_site_names(pass->history, frames);
    output_write(frames->output, &position, sizeof position);
    output_flush(frames->output);
}

static bool shows_accesses(const struct history *history)
{
    const uint64_t *events = history->totals.events;
    return !notes_lack(history->notes->str, "accesses") &&
           (events[EVENT_LOAD] || events[EVENT_STORE] ||
            source_of(history->notes->str) != SOURCE_OTHER);
}

void write_tape(const struct history *history, struct input *trace, unsigned grain,
                struct output *output)
{
    struct frame_writer frames = {.output = output, .codec = CODEC_FAST};
    bool is_zeroed = source_of(history->notes->str) == SOURCE_JAVA; /* the VM writes each object */
    struct pass pass = {
        .history = history,
        .needs = need_judge_start(history),
        .follows_blanks = shows_accesses(history) && !is_zeroed,
        .summary = {.totals = history->totals, .writes_at_birth = !shows_accesses(history)}};
    pass.block = block_builder_start(&frames, &pass.summary, grain);
    pass.calls = (struct call_writer){history, pass.block};
    uint32_t *last_needs = write_blocks(&pass, trace);
    write_summary(&pass, last_needs, &frames);

    g_free(last_needs);
    frame_writer_free(&frames);
    shape_table_free(&pass.shapes);
    slots_free(&pass.slots);
    blanks_free(&pass.blanks);
    array_free(pass.freed);
}
