/* Merlin (Hertz, Blackburn, Moss, McKinley and Stefanovic, 2002), offline and in linear time.
 *
 * An object is certainly reachable at its stamp: when it was last used, left a root or lost a
 * pointer. After that its incoming pointers never change, so it dies with the last object that
 * points to it. Going through the clocks from the latest, the first stamp to reach an object is
 * therefore its death. */
#include "oracle/merlin.h"

#include "oracle/clock_lists.h"

struct search {
    struct history *history;
    ARRAY(uint32_t) stack;
};

static void visit(struct search *search, uint32_t object, uint32_t death)
{
    uint32_t *reach = &search->history->records.items[object].reach;
    if (!*reach) {
        *reach = death;
        array_push(search->stack, object);
    }
}

static void spread(struct search *search, uint32_t object, uint32_t death)
{
    struct history *history = search->history;
    visit(search, object, death);
    while (search->stack.count) {
        struct field_cursor cursor =
            all_fields(history, search->stack.items[--search->stack.count]);
        for (uint32_t *field; (field = next_field(&history->pool, &cursor));)
            if (is_target(*field))
                visit(search, *field, death);
    }
}

/* A `forget` is no use of its source, so it stamps the target only if the source outlived it.
 * Otherwise the pointer was there when the source died, and nothing has written that field since.
 */
static void undo(struct search *search, const struct forgotten *pointer)
{
    if (search->history->records.items[pointer->source].reach)
        spread(search, pointer->target, pointer->clock);
    else
        *history_field(search->history, pointer->source, pointer->offset) = pointer->target;
}

void find_reach_times(struct history *history)
{
    uint32_t objects = history->totals.objects;
    struct clock_lists stamped = clock_lists_start(objects);
    for (uint32_t object = 1; object <= objects; object++) {
        const struct object_state *state = &history->states.items[object];
        uint32_t stamp = MAX(needed_until(state), state->lost_pointer);
        clock_lists_add(&stamped, MIN(stamp, objects + 1), object);
    }

    struct search search = {.history = history};
    size_t forgotten = history->forgotten.count;
    for (uint32_t clock = objects + 1; clock; clock--) {
        for (uint32_t object = stamped.first[clock]; object; object = stamped.next[object])
            spread(&search, object, clock > objects ? NEVER : clock);
        while (forgotten && history->forgotten.items[forgotten - 1].clock == clock)
            undo(&search, &history->forgotten.items[--forgotten]);
    }
    array_free(search.stack);
    clock_lists_free(&stamped);
}
