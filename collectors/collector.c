/* Builds a collector from its plan, and answers for all its spaces together. */
#include "collectors/collector.h"

enum { FIRST_WARM_UP_PAGES = 1024 };

uint64_t reusable_bytes(const struct collector *collector)
{
    uint64_t bytes = 0;
    for (unsigned index = 0; index < collector->space_count; index++)
        bytes += collector->spaces[index]->reusable_bytes;
    return bytes;
}

bool collector_census(const struct manager *manager, struct census *census)
{
    const struct collector *collector = (const struct collector *)manager;
    census->header_bytes = manager->payload_offset;
    pool_census(&collector->pool, census);
    for (unsigned index = 0; index < collector->space_count; index++)
        collector->spaces[index]->kind->take_census(collector->spaces[index], census);
    return true;
}

uint64_t room_when_packed(struct space *space, uint64_t bytes)
{
    (void)space;
    return bytes;
}

/* A small object may end up in any space that keeps survivors, so the cheapest of those counts. */
static uint64_t least_room(struct manager *manager, const struct shape *shape)
{
    struct collector *collector = (struct collector *)manager;
    uint64_t bytes = object_bytes(collector, shape);
    bool is_large = bytes > collector->most_small_bytes;
    uint64_t least = UINT64_MAX;
    for (unsigned index = 0; index < collector->space_count; index++) {
        struct space *space = collector->spaces[index];
        if (!space->kind->is_young && is_large == (index == collector->plan->large))
            least = MIN(least, space->kind->least_room(space, bytes));
    }
    return least;
}

static bool reshape(struct manager *manager, address object, const struct shape *old,
                    const struct shape *shape, uint64_t identity)
{
    struct collector *collector = (struct collector *)manager;
    struct space *space = collector->spaces[collector->plan->large];
    return space->kind->reshape && space->kind->reshape(space, object, old, shape, identity);
}

void collector_destroy(struct manager *manager)
{
    pool_free(&((struct collector *)manager)->pool);
    references_free(&((struct collector *)manager)->references);
    g_free(manager);
}

const char *plan_conflict(const struct plan *plan, struct choices choices)
{
    const char *conflict = plan->conflict ? plan->conflict(choices) : NULL;
    for (unsigned index = 0; !conflict && index < MAX_SPACES && plan->spaces[index].kind; index++)
        if (plan->spaces[index].kind->conflict)
            conflict = plan->spaces[index].kind->conflict(choices);
    return conflict;
}

static void start_spaces(struct collector *collector, struct choices choices)
{
    const struct space_entry *entries = collector->plan->spaces;
    for (unsigned index = 0; index < MAX_SPACES && entries[index].kind; index++) {
        const struct space_entry *entry = &entries[index];
        g_assert(!index || entry->kind->is_young || !entries[index - 1].kind->is_young);
        g_assert(!entry->kind->is_young || entries[entry->survivors_to].kind->admit);
        g_assert(!entry->is_sticky || !entry->kind->is_evacuated);
        struct space *space = part_of(collector, entry->offset);
        *space = (struct space){entry->kind, collector, collector->manager.arena->bytes, index,
                                entry->is_sticky};
        collector->spaces[collector->space_count++] = space;
        collector->defragmenting_tries =
            MAX(collector->defragmenting_tries, entry->kind->defragmenting_tries);
        entry->kind->start(space, choices);
    }
}

static struct manager usual_manager(const struct manager_setup *setup, const struct plan *plan)
{
    return (struct manager){.arena = setup->arena,
                            .mutator = setup->mutator,
                            .payload_offset = setup->mutator->objects_have_header ? 0 : WORD_BYTES,
                            .layout = plan->layout,
                            .allocate = plan->allocate,
                            .reshape = plan->layout ? NULL : reshape,
                            .refer = enter_reference,
                            .least_room = least_room,
                            .never_fragments = plan->never_fragments,
                            .take_census = collector_census,
                            .begin = collector_begin,
                            .destroy = collector_destroy};
}

struct manager *collector_create(const struct manager_setup *setup, const struct plan *plan,
                                 write_player *play_writes)
{
    const struct barrier_kind *barrier = plan->barrier.kind;
    struct choices choices = choices_of(setup->type);
    struct collector *collector = g_malloc0(plan->bytes);
    *collector = (struct collector){
        .manager = usual_manager(setup, plan),
        .plan = plan,
        .most_small_bytes = chosen_small_bytes(choices),
        .least_nursery_bytes = chosen_least_nursery(choices),
        .pool = {.arena = setup->arena, .limit = FIRST_WARM_UP_PAGES, .most_idle = UINT64_MAX},
        .sizing = plan_sizing(setup, plan->collect_young),
        .references.policy = option_value(choices, "soft", CLEAR_SOFT),
        .buffer_share = plan->buffer_share,
        .defragmenting_tries = plan->defragmenting_tries};
    collector->manager.play_writes = play_writes;
    if (has_begun(collector))
        start_sizing(&collector->sizing, &collector->pool);

    start_spaces(collector, choices);
    bump_start(&collector->gray, &collector->pool, REGION_METADATA, 1);
    if (plan->start)
        plan->start(collector, setup);
    g_assert(!collector->manager.layout == !plan->layout);
    if (barrier && barrier->start)
        barrier->start(collector, part_of(collector, plan->barrier.offset));
    pool_open(&collector->pool);
    finish_collection(collector); /* gives the stack its first page, and spaces their reserves */
    return &collector->manager;
}
