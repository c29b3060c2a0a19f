/* The forward pass: stamps objects as they are used and lose pointers, and finds the holds.
 *
 * The program holds an object from its allocation, or from a load of a pointer to it, until its
 * last use before the next such load, and throughout any stay in a root slot. So an object is
 * reachable from the held set whenever it is used, whatever the recorder missed. Collections
 * happen only at allocations, so only holds that span one are kept. */
#include "oracle/history.h"

#include "oracle/last_mentions.h"
#include "oracle/merlin.h"
#include "support/fail.h"
#include "traces/binary_scan.h"
#include "traces/source.h"

enum { FEWEST_TO_SETTLE = 1 << 15, CREEPING_SHARE = 8 };

struct overwritten {
    uint64_t offset;
    uint32_t field;
};

/* A resize hands the old object's fields to its heir, where a copy would take time for each. That
 * is right unless a pointer still leads to the old one at the next allocation. It then gets them
 * back, as they were. */
struct bequest {
    uint32_t old, heir; /* 0 if there is none */
    ARRAY(struct overwritten) changes;
};

struct pass {
    struct graph graph;
    uint32_t clock;
    uint32_t retired; /* since deaths were last settled */
    struct bequest bequest;
    struct history history;
    struct trace_rules rules;
    struct last_mentions mentions;
    struct number_map roots; /* slot to target, or NULL_LINK */
    ARRAY(bool) names_array; /* by site */
    shape_finder *find_shape;
    void *context;
};

#define INLINE static inline __attribute__((always_inline))

static void add_hold(struct pass *pass, uint32_t object, const struct node *node, bool is_last)
{
    file_hold(&pass->history.fates,
              (struct hold){object, node->held_since, needed_until(node), is_last}, pass->clock);
}

INLINE void load_pointer(struct pass *pass, uint32_t target)
{
    struct node *node = node_of(&pass->graph, target);
    uint32_t until = needed_until(node);
    if (node->root_count || until == pass->clock)
        return; /* the hold that it is in goes on */
    if (until > node->held_since)
        add_hold(pass, target, node, false);
    node->held_since = pass->clock;
}

INLINE struct node *stamp_use(const struct pass *pass, struct node *node)
{
    node->last_use = pass->clock;
    node->used_at = pass->history.totals.allocated_bytes;
    return node;
}

INLINE struct node *use(struct pass *pass, uint32_t object)
{
    return stamp_use(pass, node_of(&pass->graph, object));
}

INLINE void set_field(struct pass *pass, uint32_t object, uint64_t offset, uint32_t *field,
                      uint32_t target)
{
    if (G_UNLIKELY(object == pass->bequest.heir))
        array_push(pass->bequest.changes, (struct overwritten){offset, *field});
    *field = target ? target : NULL_LINK;
}

INLINE void lose_pointer(struct pass *pass, uint32_t field)
{
    if (is_target(field)) {
        struct node *target = node_of(&pass->graph, field);
        target->reached = pass->clock;
        target->incoming--;
    }
}

INLINE void follow_access(struct pass *pass, struct node *node, const struct event *event)
{
    struct field_pool *pool = &pass->graph.pool;
    pass->history.totals.events[event->kind]++;
    stamp_use(pass, node)->accesses++;
    struct field_cursor cursor = fields_in(pool, node->fields, event->offset, event->bytes);
    for (uint32_t *field; (field = next_field(pool, &cursor));) {
        if (*field == NULL_LINK)
            continue;
        if (event->kind == EVENT_LOAD) {
            load_pointer(pass, *field);
        } else {
            lose_pointer(pass, *field);
            set_field(pass, event->object, cursor.offset, field, 0);
        }
    }
}

static void note_pointer_offset(struct trace_totals *totals, uint64_t offset)
{
    totals->lowest_pointer_offset = MIN(totals->lowest_pointer_offset, offset);
}

INLINE void follow_link(struct pass *pass, struct node *node, struct node *target,
                        const struct event *event)
{
    pass->history.totals.events[EVENT_LINK]++;
    note_pointer_offset(&pass->history.totals, event->offset);
    stamp_use(pass, node)->accesses++;
    stamp_use(pass, target)->incoming++;
    uint32_t *field = make_field(&pass->graph.pool, &node->fields, node->bytes, event->offset);
    lose_pointer(pass, *field);
    set_field(pass, event->object, event->offset, field, event->target);
}

static void follow_root(struct pass *pass, uint64_t slot, uint32_t target)
{
    uint32_t old = number_map_set(&pass->roots, slot, target ? target : NULL_LINK);
    if (is_target(old)) {
        node_of(&pass->graph, old)->root_count--;
        node_of(&pass->graph, old)->left_root = pass->clock;
    }
    if (target)
        use(pass, target)->root_count++;
}

static void follow_forget(struct pass *pass, uint32_t source, uint64_t offset)
{
    struct graph *graph = &pass->graph;
    const struct node *node = node_of(graph, source);
    struct field_cursor cursor = fields_in(&graph->pool, node->fields, offset, 1);
    uint32_t *field = next_field(&graph->pool, &cursor);
    if (!field || !is_target(*field))
        return;
    if (node->root_count || stamp_of(node) == pass->clock) {
        lose_pointer(pass, *field);
    } else {
        array_push(graph->forgotten, (struct forgotten){pass->clock, source, *field, offset});
        node_of(graph, *field)->incoming--;
    }
    set_field(pass, source, offset, field, 0);
}

static void retire(void *context, uint32_t object)
{
    struct pass *pass = context;
    node_of(&pass->graph, object)->is_retired = true;
    trace_rules_retire(&pass->rules, object);
    pass->retired++;
}

static void follow_free(struct pass *pass, uint32_t object)
{
    node_of(&pass->graph, object)->program = pass->clock;
    retire(pass, object);
}

static void fix_shape(struct pass *pass, uint32_t object, struct node *node, bool creeps)
{
    if (node->has_shape)
        return;
    const GPtrArray *classes = pass->history.classes;
    struct outline outline = {object,
                              node->accesses,
                              node->bytes,
                              node->class_number ? classes->pdata[node->class_number - 1] : NULL,
                              &pass->graph.pool,
                              node->fields,
                              node->is_named_array,
                              creeps};
    node->shape = pass->find_shape(pass->context, &outline);
    node->has_shape = true;
}

static void add_pointer(struct graph *graph, struct node *node, uint64_t offset, uint32_t field)
{
    *make_field(&graph->pool, &node->fields, node->bytes, offset) = field;
    if (is_target(field))
        node_of(graph, field)->incoming++;
}

static void copy_pointers(struct graph *graph, struct node *to, const struct node *from)
{
    struct field_cursor cursor = copied_fields(&graph->pool, from->fields, from->bytes, to->bytes);
    for (const uint32_t *field; (field = next_field(&graph->pool, &cursor));)
        if (is_target(*field))
            add_pointer(graph, to, cursor.offset, *field);
}

static void close_bequest(struct pass *pass)
{
    struct bequest *bequest = &pass->bequest;
    struct node *old = node_of(&pass->graph, bequest->old);
    if (old->incoming || old->root_count) {
        copy_pointers(&pass->graph, old, node_of(&pass->graph, bequest->heir));
        while (bequest->changes.count) {
            struct overwritten change = bequest->changes.items[--bequest->changes.count];
            if (change.offset + pass->history.totals.pointer_bytes <= old->bytes)
                add_pointer(&pass->graph, old, change.offset, change.field);
        }
    }
    bequest->changes.count = bequest->old = bequest->heir = 0;
}

static void follow_realloc(struct pass *pass, uint32_t object, struct node *heir)
{
    struct node *old = use(pass, object);
    follow_free(pass, object);
    if (!can_hand_over(&pass->graph.pool, old->fields, old->bytes, heir->bytes)) {
        copy_pointers(&pass->graph, heir, old);
        return;
    }
    uint64_t change = MAX(old->bytes, heir->bytes) - MIN(old->bytes, heir->bytes);
    fix_shape(pass, object, old, change < old->bytes / CREEPING_SHARE);
    heir->fields = old->fields;
    old->fields = (struct field_tree){0};
    fields_resize(&pass->graph.pool, &heir->fields, heir->bytes);
    pass->bequest.old = object;
    pass->bequest.heir = pass->clock;
}

static void file_object(void *context, uint32_t object, struct node *node)
{
    struct pass *pass = context;
    if (needed_until(node) > node->held_since)
        add_hold(pass, object, node, true);
    fix_shape(pass, object, node, false);
    file_fate(&pass->history.fates, object,
              (struct object_fate){
                  {needed_until(node), node->reached, node->program}, node->shape, node->used_at});
}

/* To settle deaths takes time for every object in the graph, so it waits for enough to retire. */
static void end_clock(struct pass *pass)
{
    if (G_UNLIKELY(pass->bequest.old))
        close_bequest(pass);
    if (pass->mentions.are_known && (pass->clock + 1) % SPAN_CLOCKS == 0)
        visit_last_mentions(&pass->mentions, pass->clock / SPAN_CLOCKS, retire, pass);
    if (pass->retired >= FEWEST_TO_SETTLE && pass->retired >= pass->graph.nodes.count / 3) {
        settle_deaths(&pass->graph, file_object, pass);
        pass->retired = 0;
    }
}

static void follow_allocation(struct pass *pass, const struct event *event)
{
    end_clock(pass);
    uint32_t clock = ++pass->clock;
    struct node *node = birth_table_add(&pass->graph.nodes, sizeof *node);
    *node = (struct node){.bytes = event->bytes,
                          .is_named_array = pass->names_array.items[event->site],
                          .held_since = clock,
                          .program = NEVER,
                          .class_number = event->class_number};
    pass->history.totals.allocated_bytes += event->bytes;
    stamp_use(pass, node);
    if (event->kind == EVENT_REALLOC)
        follow_realloc(pass, event->target, node);
}

static void follow_declaration(struct pass *pass, const struct event *event)
{
    struct history *history = &pass->history;
    if (event->kind == EVENT_LAYOUT) {
        history->totals.header_bytes = event->offset;
        history->totals.pointer_bytes = event->bytes;
        pass->graph.pool.pointer_shift = __builtin_ctzll(event->bytes);
    } else if (event->kind == EVENT_CLASS) {
        const struct object_class *class = event->data;
        g_ptr_array_add(history->classes, g_memdup2(class, event->bytes));
        note_pointer_offset(&history->totals, class->pointer_count ? class->pointer_offsets[0]
                                                                   : class->pointer_array);
    } else if (event->kind == EVENT_SITE) {
        g_ptr_array_add(history->sites, g_strndup(event->data, event->bytes));
        array_push(pass->names_array, *(const char *)event->data == '[');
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

static void follow_other(void *context, const struct event *event)
{
    struct pass *pass = context;
    struct history *history = &pass->history;
    switch (event->kind) {
    case EVENT_LOAD:
    case EVENT_STORE:
        follow_access(pass, node_of(&pass->graph, event->object), event);
        return;
    case EVENT_LINK:
        follow_link(pass, node_of(&pass->graph, event->object),
                    node_of(&pass->graph, event->target), event);
        return;
    case EVENT_ROOT:
        follow_root(pass, event->number, event->target);
        break;
    case EVENT_REFER:
        use(pass, event->target);
        [[fallthrough]];
    case EVENT_USE:
        use(pass, event->object);
        break;
    case EVENT_FORGET:
        follow_forget(pass, event->object, event->offset);
        break;
    case EVENT_FREE:
        follow_free(pass, event->object);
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
        history->totals.bytes_before_begin = history->totals.allocated_bytes;
        break;
    default:
        follow_declaration(pass, event);
    }
    history->totals.events[event->kind] += !is_declaration(event->kind);
}

/* Null if no event may name the object now. */
INLINE struct node *find_node(const struct pass *pass, uint32_t object)
{
    if (!birth_table_has(&pass->graph.nodes, object))
        return NULL;
    struct node *node = node_of(&pass->graph, object);
    return node->is_retired ? NULL : node;
}

/* The nodes have what the rules would look up, so this checks the commonest events itself. Null's
 * node has no bytes. */
INLINE bool follow_if_sound(void *context, const struct event *event)
{
    struct pass *pass = context;
    struct node *node = find_node(pass, event->object);
    uint64_t bytes = event->kind == EVENT_LINK ? pass->history.totals.pointer_bytes : event->bytes;
    if (!node || event->offset > node->bytes || bytes > node->bytes - event->offset)
        return false;
    if (event->kind != EVENT_LINK) {
        follow_access(pass, node, event);
        return true;
    }
    struct node *target = find_node(pass, event->target);
    if (!target || event->interior > target->bytes || event->offset & (bytes - 1))
        return false;
    follow_link(pass, node, target, event);
    return true;
}

static void settle_all(struct pass *pass)
{
    if (pass->bequest.old)
        close_bequest(pass);
    for (uint32_t index = 1; index < pass->graph.nodes.count; index++) {
        struct node *node = node_at(&pass->graph, index);
        node->left_root = node->root_count ? NEVER : node->left_root;
        node->root_count = 0;
        node->is_retired = true;
    }
    settle_deaths(&pass->graph, file_object, pass);
}

/* A program that calls malloc and never frees has leaked; it has not left that to a collector. */
static bool frees_for_itself(const struct history *history)
{
    const char *notes = history->notes->str;
    bool calls_malloc = source_of(notes) == SOURCE_NATIVE || notes_lack(notes, "pointers");
    return history->totals.events[EVENT_FREE] || history->totals.events[EVENT_REALLOC] ||
           (calls_malloc && !notes_lack(notes, "frees"));
}

struct history history_read(struct input *input, shape_finder *find_shape, void *context)
{
    struct pass pass = {
        .graph.pool.pointer_shift = 3,
        .history = {.trace_name = input->name,
                    .totals = {.pointer_bytes = 8, .lowest_pointer_offset = UINT64_MAX},
                    .classes = g_ptr_array_new_with_free_func(g_free),
                    .sites = g_ptr_array_new_with_free_func(g_free),
                    .notes = g_string_new("")},
        .rules = trace_rules_start(),
        .mentions = find_last_mentions(input),
        .find_shape = find_shape,
        .context = context};
    *(struct node *)birth_table_add(&pass.graph.nodes, sizeof(struct node)) = (struct node){0};
    array_push(pass.names_array, false);

    scan_binary_trace_quickly(input, &pass.rules, follow_if_sound, follow_other, &pass);
    trace_rules_free(&pass.rules);
    settle_all(&pass);
    pass.history.totals.objects = pass.clock;
    pass.history.totals.threads = MAX(pass.history.last_turns.count, 1);
    pass.history.totals.has_frees = frees_for_itself(&pass.history);

    birth_table_free(&pass.graph.nodes);
    array_free(pass.graph.pool.cells);
    array_free(pass.graph.forgotten);
    array_free(pass.bequest.changes);
    last_mentions_free(&pass.mentions);
    number_map_free(&pass.roots);
    array_free(pass.names_array);
    return pass.history;
}

void history_free(struct history *history)
{
    fates_free(&history->fates);
    number_map_free(&history->threads);
    array_free(history->last_turns);
    g_ptr_array_unref(history->classes);
    g_ptr_array_unref(history->sites);
    g_string_free(history->notes, TRUE);
}
