/* The second pass: turns events into steps, writes and probes, and adds the holds and frees. */
#include "sim/tape/writer.h"

#include "oracle/clock_lists.h"
#include "oracle/sites.h"
#include "sim/tape/block_builder.h"
#include "sim/tape/shape_table.h"
#include "sim/tape/slots.h"
#include "support/fail.h"
#include "traces/binary_scan.h"
#include "traces/notes.h"

#define INLINE static inline __attribute__((always_inline))

struct pass {
    struct history *history;
    struct block_builder *block;
    struct shape_table shapes;
    struct slots slots;
    struct clock_lists deaths[ORACLE_PROGRAM];
    ARRAY(uint32_t) freed; /* by the program since the last allocation, in its order */
    struct turns turns;
    struct teardown teardown; /* the one under way, or the next */
    size_t teardowns_seen;
    uint64_t reachable_bytes;
    uint32_t clock;
    uint32_t reallocated; /* the old object, if the last allocation was a realloc */
    struct tape_summary summary;
};

INLINE uint32_t slot_of(const struct pass *pass, uint32_t object)
{
    return pass->history->states.items[object].slot;
}

static void expect_next_teardown(struct pass *pass)
{
    const struct teardowns *teardowns = &pass->history->teardowns;
    pass->teardown = pass->teardowns_seen < teardowns->found.count
                         ? teardowns->found.items[pass->teardowns_seen++]
                         : (struct teardown){.first_turn = UINT64_MAX};
}

static __attribute__((noinline)) bool is_torn_down(struct pass *pass, uint32_t object)
{
    while (
        pass->turns.count >= pass->teardown.first_turn &&
        (pass->turns.count > pass->teardown.last_turn || pass->clock > pass->teardown.last_clock))
        expect_next_teardown(pass);
    return pass->turns.count >= pass->teardown.first_turn &&
           pass->clock >= pass->teardown.first_clock &&
           pass->history->records.items[object].program <= pass->teardown.last_clock;
}

INLINE void note_use(struct pass *pass, uint32_t object)
{
    if (pass->turns.count < pass->teardown.first_turn || !is_torn_down(pass, object))
        pass->history->states.items[object].last_need = pass->clock;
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

static void add_free(struct pass *pass, enum oracle oracle, uint32_t object)
{
    if (object != pass->reallocated)
        block_add_free(pass->block, oracle, slot_of(pass, object));

    /* An object that the program never frees needs no slot once it is unreachable. */
    const struct object_record *record = &pass->history->records.items[object];
    pass->reachable_bytes -= oracle == ORACLE_REACH ? record->bytes : 0;
    bool program_is_last = record->program != NEVER && record->program >= record->reach;
    if (oracle == (program_is_last ? ORACLE_PROGRAM : ORACLE_REACH))
        slots_return(&pass->slots, slot_of(pass, object), record->bytes);
}

static void add_frees(struct pass *pass)
{
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++) {
        const struct clock_lists *deaths = &pass->deaths[oracle];
        for (uint32_t object = deaths->first[pass->clock]; object; object = deaths->next[object])
            add_free(pass, oracle, object);
    }
    for (size_t index = 0; index < pass->freed.count; index++)
        add_free(pass, ORACLE_PROGRAM, pass->freed.items[index]);
    pass->freed.count = 0;
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        block_add_free(pass->block, oracle, 0);
}

static void finish_realloc(struct pass *pass, union step step, uint32_t old)
{
    struct history *history = pass->history;
    struct reallocation reallocation = {slot_of(pass, old), 0, history->records.items[old].bytes};
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        reallocation.dies_under |= (death_time(history, old, oracle) == pass->clock) << oracle;
    history->states.items[old].last_need = pass->clock;
    step.kind = STEP_REALLOC;
    block_add_long_step(pass->block, step, (union step){.reallocation = reallocation});
    array_push(pass->freed, old);

    history_copy_pointers(history, pass->clock, old);
    struct field_cursor cursor = all_fields(history, pass->clock);
    for (uint32_t *field; (field = next_field(&history->pool, &cursor));)
        if (is_target(*field))
            block_add_write(pass->block, step.slot, cursor.offset, slot_of(pass, *field), false);
}

static void add_allocation(struct pass *pass, const struct event *event)
{
    struct history *history = pass->history;
    add_holds(pass);
    add_frees(pass);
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
    history->states.items[object].slot = step.slot;
    history->states.items[object].last_need = object;
    const struct shape *shape = &pass->shapes.shapes.items[step.shape];
    block_add_reachable(pass->block, pass->reachable_bytes += event->bytes);
    pass->summary.padded_bytes += shape->padded_bytes;
    pass->summary.alignment_bytes += shape->alignment;

    /* The fields still hold what the first pass left in them. */
    struct field_cursor cursor = all_fields(history, object);
    for (uint32_t *field; (field = next_field(&history->pool, &cursor));)
        *field = NULL_LINK;

    pass->reallocated = event->kind == EVENT_REALLOC ? event->target : 0;
    if (pass->reallocated)
        finish_realloc(pass, step, event->target);
    else
        block_add_step(pass->block, step);
}

INLINE void erase_pointers(struct pass *pass, const struct object_state *state, uint64_t offset,
                           uint64_t bytes, bool forgotten)
{
    struct field_pool *pool = &pass->history->pool;
    struct field_cursor cursor = fields_in(pool, state->fields, offset, bytes);
    for (uint32_t *field; (field = next_field(pool, &cursor));) {
        if (*field != NULL_LINK)
            block_add_write(pass->block, state->slot, cursor.offset, 0, forgotten);
        *field = NULL_LINK;
    }
}

static void add_other(struct pass *pass, const struct event *event)
{
    struct history *history = pass->history;
    switch (event->kind) {
    case EVENT_ROOT:
        note_use(pass, event->target);
        break;
    case EVENT_USE:
        note_use(pass, event->object);
        break;
    case EVENT_LINK:
        note_use(pass, event->object);
        note_use(pass, event->target);
        *history_field(history, event->object, event->offset) =
            event->target ? event->target : NULL_LINK;
        block_add_access(pass->block, slot_of(pass, event->object), event->offset,
                         history->totals.pointer_bytes);
        block_add_write(pass->block, slot_of(pass, event->object), event->offset,
                        slot_of(pass, event->target), false);
        break;
    case EVENT_FORGET: /* a dead source's slot may be another object's by now */
        if (death_time(history, event->object, ORACLE_REACH) >= pass->clock)
            erase_pointers(pass, &history->states.items[event->object], event->offset, 1, true);
        break;
    case EVENT_FREE:
        array_push(pass->freed, event->object);
        break;
    case EVENT_NEW:
    case EVENT_REALLOC:
        add_allocation(pass, event);
        break;
    case EVENT_THREAD:
        array_push(pass->block->switches,
                   (struct thread_switch){pass->clock, pass->freed.count - !!pass->reallocated,
                                          event->number});
        break;
    case EVENT_WORK:
        pass->block->work += event->number;
        break;
    case EVENT_BEGIN:
        block_add_step(pass->block, (union step){.kind = STEP_BEGIN});
        break;
    default:
        break;
    }
}

static void note_loaded_pointer(struct pass *pass, const struct object_state *state,
                                uint64_t offset)
{
    struct field_cursor cursor = fields_in(&pass->history->pool, state->fields, offset, 1);
    const uint32_t *field = next_field(&pass->history->pool, &cursor);
    if (field && is_target(*field))
        block_add_loaded(pass->block, slot_of(pass, *field));
}

INLINE void add_event(void *context, const struct event *event)
{
    struct pass *pass = context;
    if (event->kind > EVENT_STORE) {
        add_other(pass, event);
        return;
    }
    const struct object_state *state = &pass->history->states.items[event->object];
    count_turn(&pass->turns, event->object);
    note_use(pass, event->object);
    block_add_access(pass->block, state->slot, event->offset, event->bytes);
    if (event->kind == EVENT_STORE)
        erase_pointers(pass, state, event->offset, event->bytes, false);
    else if (pass->block->grain_words == 1 && event->bytes == pass->history->totals.pointer_bytes)
        note_loaded_pointer(pass, state, event->offset);
}

static struct clock_lists sort_by_death(const struct history *history, enum oracle oracle)
{
    struct clock_lists deaths = clock_lists_start(history->totals.objects);
    for (uint32_t object = history->totals.objects; object; object--) /* so the oldest goes first */
        if (death_time(history, object, oracle) != NEVER)
            clock_lists_add(&deaths, death_time(history, object, oracle), object);
    return deaths;
}

static void write_summary(struct pass *pass, const struct byte_clock *timeline,
                          struct frame_writer *frames)
{
    bool by_peak = lack_that_voids(pass->history->notes->str, oracle_names[ORACLE_LIVE]);
    json_auto_t *ranked = rank_sites(timeline, &pass->summary.placements, by_peak);
    g_autofree char *sites = json_dumps(ranked, JSON_COMPACT);
    uint64_t position = frames->position;
    pass->summary.slots = pass->slots.highest + 1;
    frame_write(frames, &pass->summary, sizeof pass->summary);
    frame_write(frames, pass->shapes.shapes.items, array_bytes(pass->shapes.shapes));
    frame_write(frames, pass->shapes.runs.items, array_bytes(pass->shapes.runs));
    frame_write(frames, pass->history->notes->str, pass->history->notes->len + 1);
    frame_write(frames, sites, strlen(sites) + 1);
    output_write(frames->output, &position, sizeof position);
    output_flush(frames->output);
}

void write_tape(struct history *history, struct input *trace, unsigned grain, struct output *output)
{
    struct frame_writer frames = {.output = output, .codec = CODEC_FAST};
    struct pass pass = {.history = history, .summary.totals = history->totals};
    struct byte_clock timeline = byte_clock_start(history);
    expect_next_teardown(&pass);
    measure_placements(&timeline, &pass.summary.placements);
    pass.block = block_builder_start(&frames, &pass.summary, grain);
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        pass.deaths[oracle] = sort_by_death(history, oracle);

    input_rewind(trace);
    scan_binary_trace(trace, NULL, add_event, &pass);
    add_holds(&pass); /* for a `begin` that no allocation follows */
    add_frees(&pass);
    block_builder_finish(pass.block);
    write_summary(&pass, &timeline, &frames);

    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        clock_lists_free(&pass.deaths[oracle]);
    byte_clock_free(&timeline);
    frame_writer_free(&frames);
    shape_table_free(&pass.shapes);
    slots_free(&pass.slots);
    array_free(pass.freed);
}
