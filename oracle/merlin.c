/* Merlin (Hertz, Blackburn, Moss, McKinley and Stefanovic, 2002), in linear time.
 *
 * An object is certainly reachable at its stamp: when it was last used, left a root or lost a
 * pointer. After that its incoming pointers never change, so it dies with the last object that
 * points to it. Going through the stamps from the latest, the first to reach an object is therefore
 * its death. An object that stays in the graph only takes that as a stamp. */
#include "oracle/merlin.h"

#include "support/keyed_list.h"

enum standing {
    STAYING,
    LEAVING, /* at first, all that are retired and in no root */
    SETTLED
};

/* Objects go by their indices in the graph. */
struct search {
    struct graph *graph;
    uint8_t *standings;
    ARRAY(uint32_t) stack;
    uint32_t *last_forgotten;    /* by source: an index into the graph's, plus one */
    uint32_t *earlier_forgotten; /* by that index: the same source's one before, likewise */
    obituary *tell;
    void *context;
};

static inline uint32_t index_of(const struct search *search, uint32_t object)
{
    return birth_table_index(&search->graph->nodes, object);
}

/* A `forget` is no use of its source, so it stamps the target only if the source outlived it. */
static void resolve_forgotten(struct graph *graph)
{
    size_t left = 0;
    for (size_t index = 0; index < graph->forgotten.count; index++) {
        struct forgotten pointer = graph->forgotten.items[index];
        const struct node *source = node_of(graph, pointer.source);
        struct node *target = node_of(graph, pointer.target);
        if (source->root_count || stamp_of(source) >= pointer.clock)
            target->reached = MAX(target->reached, pointer.clock);
        else
            graph->forgotten.items[left++] = pointer;
    }
    graph->forgotten.count = left;
}

static void list_forgotten_by_source(struct search *search)
{
    const struct graph *graph = search->graph;
    if (!graph->forgotten.count)
        return;
    search->last_forgotten = g_new0(uint32_t, graph->nodes.count);
    search->earlier_forgotten = g_new(uint32_t, graph->forgotten.count);
    for (size_t index = 0; index < graph->forgotten.count; index++) {
        uint32_t *last =
            &search->last_forgotten[index_of(search, graph->forgotten.items[index].source)];
        search->earlier_forgotten[index] = *last;
        *last = index + 1;
    }
}

/* The sweep of find_leavers has yet to come to the objects after `swept`. */
static inline void keep(struct search *search, uint32_t object, uint32_t swept)
{
    uint32_t index = index_of(search, object);
    if (search->standings[index] != LEAVING)
        return;
    search->standings[index] = STAYING;
    if (index < swept)
        array_push(search->stack, index);
}

static inline void keep_targets(struct search *search, uint32_t index, uint32_t swept)
{
    const struct graph *graph = search->graph;
    struct field_cursor cursor = all_fields(graph, node_at(graph, index));
    for (const uint32_t *field; (field = next_field(&graph->pool, &cursor));)
        if (is_target(*field))
            keep(search, *field, swept);
    for (uint32_t link = search->last_forgotten ? search->last_forgotten[index] : 0; link;
         link = search->earlier_forgotten[link - 1])
        keep(search, graph->forgotten.items[link - 1].target, swept);
}

static void find_leavers(struct search *search)
{
    const struct graph *graph = search->graph;
    uint32_t stayers = 0;
    for (uint32_t index = 1; index < graph->nodes.count; index++) {
        const struct node *node = node_at(graph, index);
        search->standings[index] = node->is_retired && !node->root_count ? LEAVING : STAYING;
        stayers += search->standings[index] == STAYING;
    }
    for (uint32_t index = 1; stayers && index < graph->nodes.count; index++) {
        if (search->standings[index] == STAYING)
            keep_targets(search, index, index);
        while (search->stack.count)
            keep_targets(search, search->stack.items[--search->stack.count], index);
    }
}

static inline void visit(struct search *search, uint32_t index, uint32_t death)
{
    if (search->standings[index] == SETTLED)
        return;
    struct node *node = node_at(search->graph, index);
    node->reached = MAX(node->reached, death);
    if (search->standings[index] == LEAVING && node->fields.root) {
        search->standings[index] = SETTLED;
        array_push(search->stack, index);
    }
}

static inline void spread(struct search *search, uint32_t index, uint32_t death)
{
    const struct graph *graph = search->graph;
    visit(search, index, death);
    while (search->stack.count) {
        struct field_cursor cursor =
            all_fields(graph, node_at(graph, search->stack.items[--search->stack.count]));
        for (const uint32_t *field; (field = next_field(&graph->pool, &cursor));)
            if (is_target(*field))
                visit(search, index_of(search, *field), death);
    }
}

/* If the source did not outlive the `forget`, the pointer was there when it died, and nothing has
 * written that field since. */
static void undo(struct search *search, const struct forgotten *pointer)
{
    struct graph *graph = search->graph;
    uint32_t index = index_of(search, pointer->source);
    struct node *source = node_at(graph, index);
    if (search->standings[index] == SETTLED)
        spread(search, index_of(search, pointer->target), pointer->clock);
    else if (search->standings[index] == LEAVING)
        *field_at(&graph->pool, &source->fields, source->bytes, pointer->offset) = pointer->target;
}

/* An object with no fields spreads nothing, so it needs no place in the order. */
static void find_reach_times(struct search *search)
{
    struct graph *graph = search->graph;
    struct keyed_list stamps = {0};
    for (uint32_t index = 1; index < graph->nodes.count; index++) {
        if (search->standings[index] != LEAVING)
            continue;
        struct node *node = node_at(graph, index);
        node->reached = stamp_of(node);
        if (node->fields.root)
            keyed_list_add(&stamps, node->reached, index);
    }
    keyed_list_sort(&stamps);
    size_t forgotten = graph->forgotten.count;
    for (size_t place = stamps.pairs.count; place--;) {
        struct keyed stamp = stamps.pairs.items[place];
        while (forgotten && graph->forgotten.items[forgotten - 1].clock > stamp.key)
            undo(search, &graph->forgotten.items[--forgotten]);
        spread(search, stamp.value, stamp.key);
    }
    while (forgotten)
        undo(search, &graph->forgotten.items[--forgotten]);
    keyed_list_free(&stamps);
}

static void drop_leavers_forgotten(struct search *search)
{
    struct graph *graph = search->graph;
    size_t left = 0;
    for (size_t index = 0; index < graph->forgotten.count; index++)
        if (search->standings[index_of(search, graph->forgotten.items[index].source)] == STAYING)
            graph->forgotten.items[left++] = graph->forgotten.items[index];
    graph->forgotten.count = left;
}

static bool stays(void *context, void *item, uint32_t object, uint32_t index)
{
    struct search *search = context;
    struct node *node = item;
    if (search->standings[index] == STAYING)
        return true;
    search->tell(search->context, object, node);
    fields_free(&search->graph->pool, node->fields, node->bytes);
    return false;
}

void settle_deaths(struct graph *graph, obituary *tell, void *context)
{
    struct search search = {graph, g_new0(uint8_t, graph->nodes.count), .tell = tell,
                            .context = context};
    resolve_forgotten(graph);
    list_forgotten_by_source(&search);
    find_leavers(&search);
    find_reach_times(&search);
    drop_leavers_forgotten(&search);
    birth_table_filter(&graph->nodes, sizeof(struct node), stays, &search);
    g_free(search.standings);
    g_free(search.last_forgotten);
    g_free(search.earlier_forgotten);
    array_free(search.stack);
}
