/* The second pass: turns events into steps, writes, probes and calls. The cast adds the holds and
 * the oracles' frees. */
#include "sim/tape/writer.h"

#include "sim/tape/calls.h"
#include "sim/tape/cast.h"
#include "sim/tape/recent_words.h"
#include "traces/binary_scan.h"
#include "traces/notes.h"
#include "traces/source.h"

#include <assert.h>

#define INLINE static inline __attribute__((always_inline))

enum { FEWEST_SAMPLED_EVENTS = 20000000 };

struct pass {
    const struct history *history;
    struct block_builder *block;
    struct cast *cast;
    bool follows_blanks;
    struct call_writer calls;
    uint64_t beginnings;
    struct tape_summary summary;
    struct recent_words recent;
};

static void make_blank(struct pass *pass, struct member *member, uint64_t offset, uint64_t bytes)
{
    uint64_t object_bytes = shape_of(pass->cast, member)->bytes;
    if (object_bytes >= SMALLEST_BLANK_OBJECT && bytes && pass->follows_blanks) {
        blanks_add(&pass->cast->blanks, member->slot, object_bytes, offset, bytes);
        member->has_blanks = true;
    }
}

static void add_link(struct pass *pass, struct member *member, uint64_t offset, uint32_t target)
{
    struct cast *cast = pass->cast;
    *make_field(&cast->pool, &member->fields, shape_of(cast, member)->bytes, offset) = target;
    block_add_write(pass->block, member->slot, offset, member_of(cast, target)->slot, false);
}

static void inherit_blanks(struct pass *pass, struct member *heir, const struct member *old)
{
    struct cast *cast = pass->cast;
    uint64_t bytes = shape_of(cast, heir)->bytes, old_bytes = shape_of(cast, old)->bytes;
    if (pass->follows_blanks && is_resize(old_bytes, bytes)) {
        heir->has_blanks = blanks_hand_over(&cast->blanks, heir->slot, bytes, old->slot, old_bytes);
        return;
    }
    make_blank(pass, heir, 0, bytes);
    if (heir->has_blanks && old_bytes)
        heir->has_blanks =
            blanks_inherit(&cast->blanks, heir->slot, old->slot, MIN(bytes, old_bytes));
}

static void finish_realloc(struct pass *pass, union step step, struct member *heir,
                           struct member *old)
{
    struct cast *cast = pass->cast;
    uint64_t bytes = shape_of(cast, heir)->bytes, old_bytes = shape_of(cast, old)->bytes;
    struct reallocation reallocation = {.slot = old->slot, .shape = old->shape, .bytes = old_bytes};
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        reallocation.dies_under |= (old->deaths[oracle] == cast->meter.clock) << oracle;
    reallocation.hands_over = reallocation.dies_under >> ORACLE_REACH & 1 &&
                              can_hand_over(&cast->pool, old->fields, old_bytes, bytes);
    step.kind = STEP_REALLOC;
    block_add_long_step(pass->block, step, (union step){.reallocation = reallocation});
    inherit_blanks(pass, heir, old);

    if (reallocation.hands_over) {
        heir->fields = old->fields;
        old->fields = (struct field_tree){0};
        fields_resize(&cast->pool, &heir->fields, bytes);
        return;
    }
    struct field_cursor cursor = copied_fields(&cast->pool, old->fields, old_bytes, bytes);
    for (const uint32_t *target; (target = next_field(&cast->pool, &cursor));)
        add_link(pass, heir, cursor.offset, *target);
}

static void add_allocation(struct pass *pass, const struct event *event)
{
    uint32_t old = event->kind == EVENT_REALLOC ? event->target : 0;
    tell_time(&pass->calls);
    struct member *member = cast_add(pass->cast, old);
    union step step = {.kind = STEP_NEW, .slot = member->slot, .shape = member->shape};
    const struct shape *shape = shape_of(pass->cast, member);
    block_add_site(pass->block, event->site);
    pass_bytes(&pass->recent, shape->bytes); /* a manager may clear it, or copy into it */
    pass->summary.padded_bytes += shape->padded_bytes;
    pass->summary.alignment_bytes += shape->alignment;
    if (old) {
        cast_note_free(pass->cast, old);
        finish_realloc(pass, step, member, member_of(pass->cast, old));
    } else {
        make_blank(pass, member, 0, event->bytes);
        block_add_step(pass->block, step);
    }
}

INLINE void erase_pointers(struct pass *pass, const struct member *member, uint64_t offset,
                           uint64_t bytes, bool forgotten)
{
    const struct field_pool *pool = &pass->cast->pool;
    struct field_cursor cursor = fields_in(pool, member->fields, offset, bytes);
    for (uint32_t *target; (target = next_field(pool, &cursor));) {
        block_add_write(pass->block, member->slot, cursor.offset, 0, forgotten);
        *target = 0;
    }
}

/* Returns whether it went on the tape as probes. */
INLINE bool add_access(struct pass *pass, const struct member *member, const struct event *event,
                       uint64_t bytes)
{
    if (pass->summary.is_sampled &&
        !keep_access(&pass->recent, event->object, event->offset, bytes))
        return false;
    if (G_LIKELY(!member->lacks_windows)) {
        block_add_access(pass->block, member->slot, event->offset, bytes);
        return true;
    }
    if (bytes)
        block_add_range(pass->block, (union step){.kind = STEP_RANGE, .slot = member->slot},
                        event->offset, bytes);
    return false;
}

/* Of data or of a pointer. */
INLINE struct member *add_store(struct pass *pass, const struct event *event, uint64_t bytes)
{
    struct member *member = member_of(pass->cast, event->object);
    if (G_UNLIKELY(member->has_blanks) && bytes)
        member->has_blanks = blanks_write(&pass->cast->blanks, member->slot, event->offset, bytes);
    add_access(pass, member, event, bytes);
    return member;
}

INLINE void add_load(struct pass *pass, const struct event *event)
{
    uint64_t offset = event->offset, bytes = event->bytes;
    if (pass->summary.is_sampled &&
        are_covered(find_words(&pass->recent, event->object, offset, bytes)))
        return; /* most loads, which thus need no member */
    const struct cast *cast = pass->cast;
    const struct member *member = member_of(cast, event->object);
    if (G_UNLIKELY(member->has_blanks) && bytes &&
        blanks_overlap(&cast->blanks, member->slot, offset, bytes)) {
        block_add_read(pass->block, member->slot, offset, bytes);
        pass_bytes(&pass->recent, bytes);
        return;
    }
    if (add_access(pass, member, event, bytes) && pass->block->grain_words == 1 &&
        bytes == pass->history->totals.pointer_bytes) {
        struct field_cursor cursor = fields_in(&cast->pool, member->fields, offset, 1);
        const uint32_t *target = next_field(&cast->pool, &cursor);
        if (target)
            block_add_loaded(pass->block, member_of(cast, *target)->slot);
    }
}

/* A discard is no use, so an oracle may have freed its object. */
static void add_discard(struct pass *pass, const struct event *event)
{
    struct member *member = find_member(pass->cast, event->object);
    if (!member)
        return;
    union step step = {.kind = STEP_DISCARD, .slot = member->slot};
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        step.shape |= (member->deaths[oracle] >= pass->cast->meter.clock) << oracle;
    block_add_range(pass->block, step, event->offset, event->bytes);
    make_blank(pass, member, event->offset, event->bytes);
    forget_all_words(&pass->recent);
}

/* Nor is a `forget`. */
static void add_forget(struct pass *pass, const struct event *event)
{
    const struct member *member = find_member(pass->cast, event->object);
    if (member && member->deaths[ORACLE_REACH] >= pass->cast->meter.clock)
        erase_pointers(pass, member, event->offset, 1, true);
}

static void add_referral(struct pass *pass, const struct event *event)
{
    const struct member *reference = member_of(pass->cast, event->object);
    const struct member *referent = member_of(pass->cast, event->target);
    enum strength strength = event->interior;
    uint32_t until = reference->deaths[ORACLE_REACH], loss = referent->deaths[ORACLE_REACH];
    struct tape_referral referral = {until, referent->slot, loss, strength,
                                     strength == FINAL || reference->deaths[ORACLE_LIVE] > loss};
    if (strength == SOFT && referent->slot && loss < until)
        cast_pin(pass->cast, event->target, until);
    block_add_long_step(pass->block, (union step){.kind = STEP_REFER, .slot = reference->slot},
                        (union step){.referral = referral});
}

static void add_other(struct pass *pass, const struct event *event)
{
    switch (event->kind) {
    case EVENT_ROOT:
    case EVENT_USE:
        break;
    case EVENT_REFER:
        add_referral(pass, event);
        break;
    case EVENT_FORGET:
        add_forget(pass, event);
        break;
    case EVENT_FREE:
        cast_note_free(pass->cast, event->object);
        add_call(&pass->calls, PROGRAM_FREE, member_of(pass->cast, event->object)->slot);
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
        if (++pass->beginnings == count_beginnings(&pass->history->totals))
            block_add_step(pass->block, (union step){.kind = STEP_BEGIN});
        [[fallthrough]];
    default:
        add_notice(&pass->calls, event);
    }
}

INLINE void add_event(void *context, const struct event *event)
{
    struct pass *pass = context;
    if (event->kind == EVENT_LOAD)
        add_load(pass, event);
    else if (event->kind == EVENT_STORE)
        erase_pointers(pass, add_store(pass, event, event->bytes), event->offset, event->bytes,
                       false);
    else if (event->kind == EVENT_LINK)
        add_link(pass, add_store(pass, event, pass->history->totals.pointer_bytes), event->offset,
                 event->target);
    else
        add_other(pass, event);
}

/* A line each, from site 0, which is unknown. */
static void write_site_names(const struct history *history, struct frame_writer *frames)
{
    g_autoptr(GString) names = g_string_new("unknown");
    for (guint index = 0; index < history->sites->len; index++)
        g_string_append(g_string_append_c(names, '\n'), history->sites->pdata[index]);
    frame_write(frames, names->str, names->len + 1);
}

static void write_summary(const struct pass *pass, const struct shape_table *shapes,
                          struct frame_writer *frames)
{
    uint64_t position = frames->position;
    frame_write(frames, &pass->summary, sizeof pass->summary);
    frame_write(frames, shapes->shapes.items, array_bytes(shapes->shapes));
    frame_write(frames, shapes->runs.items, array_bytes(shapes->runs));
    frame_write(frames, pass->history->notes->str, pass->history->notes->len + 1);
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

struct tape_draft draft_tape(struct input *trace)
{
    struct tape_draft draft = {.shapes.trace_name = trace->name};
    draft.history = history_read(trace, shape_of_object, &draft.shapes);
    return draft;
}

void write_tape(struct tape_draft *draft, struct input *trace, unsigned grain,
                struct output *output)
{
    struct history *history = &draft->history;
    struct frame_writer frames = {.output = output, .codec = CODEC_FAST};
    bool is_zeroed = source_of(history->notes->str) == SOURCE_JAVA; /* the VM writes each object */
    struct pass pass = {
        .history = history,
        .follows_blanks = shows_accesses(history) && !is_zeroed,
        .summary = {.totals = history->totals,
                    .is_sampled = grain == SAMPLED_GRAIN &&
                                  total_events(&history->totals) >= FEWEST_SAMPLED_EVENTS,
                    .writes_at_birth = !shows_accesses(history)}};
    pass.block = block_builder_start(&frames, &pass.summary, grain);
    pass.cast = cast_start(history, &draft->shapes, pass.block);
    pass.calls = (struct call_writer){history, pass.block};

    input_rewind(trace);
    scan_binary_trace(trace, NULL, add_event, &pass);
    assert(pass.cast->meter.clock == history->totals.objects);
    cast_finish(pass.cast);
    block_builder_finish(pass.block);
    write_summary(&pass, &draft->shapes, &frames);

    frame_writer_free(&frames);
    shape_table_free(&draft->shapes);
    history_free(history);
}
