/* The forward pass: stamps objects as they are used and lose pointers, and finds the holds.
 *
 * The program holds an object from its allocation, or from a load of a pointer to it, until its
 * last use before the next such load, and throughout any stay in a root slot. So an object is
 * reachable from the held set whenever it is used, whatever the recorder missed. Collections
 * happen only at allocations, so only holds that span one are kept. */
#include "oracle/history.h"

#include "oracle/merlin.h"
#include "support/fail.h"
#include "traces/binary_scan.h"
#include "traces/source.h"

struct pass {
    struct history history;
    struct number_map roots; /* slot to target, or NULL_LINK */
    struct turns turns;
    uint32_t clock;
};

#define INLINE static inline __attribute__((always_inline))

static void add_hold(struct history *history, uint32_t object)
{
    const struct object_state *state = &history->states.items[object];
    uint32_t *first = &history->records.items[state->held_since].first_hold;
    if (history->holds.count == UINT32_MAX)
        fail("%s: exceeds the limit of 2^32 pointers held across allocations", history->trace_name);
    array_push(history->holds, (struct hold){object, needed_until(state), *first});
    *first = history->holds.count - 1;
}

INLINE void load_pointer(struct pass *pass, uint32_t target)
{
    struct object_state *state = &pass->history.states.items[target];
    uint32_t until = needed_until(state);
    if (state->root_count || until == pass->clock)
        return; /* the hold that it is in goes on */
    if (until > state->held_since)
        add_hold(&pass->history, target);
    state->held_since = pass->clock;
}

INLINE struct object_state *use(struct pass *pass, uint32_t object)
{
    pass->history.states.items[object].last_use = pass->clock;
    return &pass->history.states.items[object];
}

INLINE void overwrite(struct pass *pass, uint32_t *field, uint32_t target)
{
    if (is_target(*field))
        pass->history.states.items[*field].lost_pointer = pass->clock;
    *field = target ? target : NULL_LINK;
}

INLINE void follow_access(struct pass *pass, const struct event *event)
{
    struct field_pool *pool = &pass->history.pool;
    struct field_cursor cursor =
        fields_in(pool, use(pass, event->object)->fields, event->offset, event->bytes);
    for (uint32_t *field; (field = next_field(pool, &cursor));) {
        if (event->kind == EVENT_STORE)
            overwrite(pass, field, 0);
        else if (*field != NULL_LINK)
            load_pointer(pass, *field);
    }
}

static void follow_root(struct pass *pass, uint64_t slot, uint32_t target)
{
    uint32_t old = number_map_get(&pass->roots, slot);
    if (is_target(old)) {
        pass->history.states.items[old].root_count--;
        pass->history.states.items[old].left_root = pass->clock;
    }
    if (target)
        use(pass, target)->root_count++;
    number_map_set(&pass->roots, slot, target ? target : NULL_LINK);
}

static void follow_forget(struct pass *pass, uint32_t source, uint64_t offset)
{
    struct history *history = &pass->history;
    struct field_cursor cursor =
        fields_in(&history->pool, history->states.items[source].fields, offset, 1);
    uint32_t *field = next_field(&history->pool, &cursor);
    if (field && is_target(*field)) {
        array_push(history->forgotten, (struct forgotten){pass->clock, source, *field, offset});
        *field = NULL_LINK;
    }
}

static void copy_pointers(struct history *history, uint32_t object, uint32_t old)
{
    struct field_cursor cursor = copied_fields(history, object, old);
    for (uint32_t *field; (field = next_field(&history->pool, &cursor));) {
        uint32_t target = *field;
        if (is_target(target))
            *history_field(history, object, cursor.offset) = target;
    }
}

static void follow_allocation(struct pass *pass, const struct event *event)
{
    struct history *history = &pass->history;
    uint32_t clock = ++pass->clock;
    array_push(history->states, (struct object_state){.last_use = clock, .held_since = clock});
    array_push(history->records, (struct object_record){
                                     .bytes = event->bytes, .program = NEVER, .site = event->site});
    history->totals.allocated_bytes += event->bytes;
    if (event->kind == EVENT_REALLOC) {
        use(pass, event->target);
        history->records.items[event->target].program = clock;
        copy_pointers(history, clock, event->target);
    }
}

static void note_pointer_offset(struct trace_totals *totals, uint64_t offset)
{
    totals->lowest_pointer_offset = MIN(totals->lowest_pointer_offset, offset);
}

static void follow_declaration(struct history *history, const struct event *event)
{
    if (event->kind == EVENT_LAYOUT) {
        history->totals.header_bytes = event->offset;
        history->totals.pointer_bytes = event->bytes;
        history->pool.pointer_shift = __builtin_ctzll(event->bytes);
    } else if (event->kind == EVENT_CLASS) {
        const struct object_class *class = event->data;
        g_ptr_array_add(history->classes, g_memdup2(class, event->bytes));
        note_pointer_offset(&history->totals, class->pointer_count ? class->pointer_offsets[0]
                                                                   : class->pointer_array);
    } else if (event->kind == EVENT_SITE) {
        g_ptr_array_add(history->sites, g_strndup(event->data, event->bytes));
    } else if (event->kind == EVENT_NOTE) {
        g_string_append_len(history->notes, event->data, (gssize)event->bytes);
        g_string_append_c(history->notes, '\n');
    }
}

static void follow_thread(struct history *history, uint64_t thread)
{
    if (!number_map_get(&history->threads, thread)) {
        array_push(history->last_turns, 0);
        number_map_set(&history->threads, thread, history->last_turns.count);
    }
    history->last_turns.items[number_map_get(&history->threads, thread) - 1] =
        history->totals.events[EVENT_THREAD] + 1;
}

static void follow_other(struct pass *pass, const struct event *event)
{
    struct history *history = &pass->history;
    switch (event->kind) {
    case EVENT_LINK:
        use(pass, event->object);
        use(pass, event->target);
        overwrite(pass, history_field(history, event->object, event->offset), event->target);
        note_pointer_offset(&history->totals, event->offset);
        break;
    case EVENT_ROOT:
        follow_root(pass, event->number, event->target);
        break;
    case EVENT_REFER:
        use(pass, event->target);
        /* fall through */
    case EVENT_USE:
        use(pass, event->object);
        break;
    case EVENT_FORGET:
        follow_forget(pass, event->object, event->offset);
        break;
    case EVENT_FREE:
        history->records.items[event->object].program = pass->clock;
        follow_free(&history->teardowns, pass->turns.count, pass->clock);
        break;
    case EVENT_NEW:
    case EVENT_REALLOC:
        follow_allocation(pass, event);
        break;
    case EVENT_THREAD:
        follow_thread(history, event->number);
        break;
    case EVENT_WORK:
        history->totals.instructions += event->number;
        break;
    case EVENT_TOUCH:
        history->totals.outside_bytes =
            MAX(history->totals.outside_bytes, event->offset + event->bytes);
        break;
    case EVENT_BEGIN:
    case EVENT_FORK:
        history->totals.objects_before_begin = pass->clock;
        history->totals.instructions_before_begin = history->totals.instructions;
        break;
    default:
        follow_declaration(history, event);
    }
    history->totals.events[event->kind] += !is_declaration(event->kind);
}

INLINE void follow(void *context, const struct event *event)
{
    struct pass *pass = context;
    if (event->kind > EVENT_STORE) {
        follow_other(pass, event);
        return;
    }
    pass->history.totals.events[event->kind]++;
    count_turn(&pass->turns, event->object);
    follow_access(pass, event);
}

static void close_holds(struct history *history)
{
    for (uint32_t object = 1; object <= history->totals.objects; object++) {
        struct object_state *state = &history->states.items[object];
        if (state->root_count)
            state->left_root = NEVER;
        if (needed_until(state) > state->held_since)
            add_hold(history, object);
    }
}

/* A program that calls malloc and never frees has leaked; it has not left that to a collector. */
static bool frees_for_itself(const struct history *history)
{
    const char *notes = history->notes->str;
    bool calls_malloc = source_of(notes) == SOURCE_NATIVE || notes_lack(notes, "pointers");
    return history->totals.events[EVENT_FREE] || history->totals.events[EVENT_REALLOC] ||
           (calls_malloc && !notes_lack(notes, "frees"));
}

struct history history_read(struct input *input)
{
    struct pass pass = {
        .history = {.trace_name = input->name,
                    .pool.pointer_shift = 3,
                    .totals = {.pointer_bytes = 8, .lowest_pointer_offset = UINT64_MAX},
                    .classes = g_ptr_array_new_with_free_func(g_free),
                    .sites = g_ptr_array_new_with_free_func(g_free),
                    .notes = g_string_new("")}};
    array_push(pass.history.states, (struct object_state){0});
    array_push(pass.history.records, (struct object_record){0});
    array_push(pass.history.holds, (struct hold){0});

    read_binary_trace(input, follow, &pass);
    pass.history.totals.objects = pass.clock;
    pass.history.totals.threads = MAX(pass.history.last_turns.count, 1);
    pass.history.totals.has_frees = frees_for_itself(&pass.history);
    number_map_free(&pass.roots);
    close_teardown(&pass.history.teardowns);
    close_holds(&pass.history);
    find_reach_times(&pass.history);
    return pass.history;
}

void history_free(struct history *history)
{
    array_free(history->states);
    array_free(history->records);
    array_free(history->holds);
    array_free(history->forgotten);
    array_free(history->teardowns.found);
    array_free(history->pool.cells);
    number_map_free(&history->threads);
    array_free(history->last_turns);
    g_ptr_array_unref(history->classes);
    g_ptr_array_unref(history->sites);
    g_string_free(history->notes, TRUE);
}
