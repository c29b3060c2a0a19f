#include "collectors/counter.h"

/* The `buffer_share` when each new object takes an entry or two. */
enum { SHARE_FOR_BIRTHS = 4 };

static struct counting_rules read_rules(struct choices choices, enum birth_state usual_birth)
{
    bool has_word = option_value(choices, "bits", NO_BITS) == NO_BITS;
    return (struct counting_rules){
        has_word ? WHOLE_WORD : option_value(choices, "overflow", BITS_RESTORED),
        option_value(choices, "born", usual_birth), option_value(choices, "cycles", BY_TRACING)};
}

const char *counting_conflict(struct choices choices)
{
    struct counting_rules rules = read_rules(choices, BORN_DIRTY);
    if (rules.cycles == BY_TRIAL && rules.storage != WHOLE_WORD && rules.storage != BITS_AND_TABLE)
        return "trial deletion needs exact counts; add bits=word or overflow=table";
    return NULL;
}

static uint64_t count_of(const struct manager *manager, address object)
{
    const struct counter *counter = (const struct counter *)manager;
    enum count_storage storage = counter->variant.rules.storage;
    if (storage == WHOLE_WORD)
        return peek64(manager->arena, object + WORD_BYTES);
    uint64_t header = peek64(manager->arena, object);
    uint64_t count = (header & counter->count_mask) / COUNT_UNIT;
    if (~header & counter->count_mask)
        return count;
    return storage == BITS_AND_TABLE ? count + overflow_peek(&counter->table, object) : UINT64_MAX;
}

static void destroy(struct manager *manager)
{
    tally_free(&((struct counter *)manager)->tally);
    collector_destroy(manager);
}

/* The simulator has one variant, which follows whatever rules it is given. */
static struct counting_variant find_variant(const struct counting_variant *const *variants,
                                            struct counting_rules rules)
{
    while (!SIMULATED && *variants && memcmp(&(*variants)->rules, &rules, sizeof rules) != 0)
        variants++;
    g_assert(*variants);
    struct counting_variant variant = **variants;
    variant.rules = rules;
    return variant;
}

void counter_start(struct counter *counter, const struct manager_setup *setup, enum timing timing,
                   const struct counting_variant *const *variants)
{
    struct manager *manager = &counter->collector.manager;
    struct choices choices = choices_of(setup->type);
    struct counting_rules rules =
        read_rules(choices, timing == COALESCING ? BORN_DEAD : BORN_DIRTY);
    counter->variant = find_variant(variants, rules);
    counter->count_mask =
        ((UINT64_C(1) << option_value(choices, "bits", NO_BITS)) - 1) * COUNT_UNIT;
    bool buffers_births = rules.born != BORN_DEAD && timing != IMMEDIATE;
    if (counter->collector.buffer_share && buffers_births)
        counter->collector.buffer_share = SHARE_FOR_BIRTHS;
    manager->payload_offset += rules.storage == WHOLE_WORD ? WORD_BYTES : 0;
    if (rules.born != BORN_DEAD)
        manager->allocate = counter->variant.allocate;
    manager->play_writes = counter->variant.play_writes;
    if (timing == IMMEDIATE || setup->statistics) /* these must see every allocation */
        manager->reshape = NULL;
    manager->count_of = count_of;
    manager->destroy = destroy;
    tally_start(&counter->tally, setup->statistics, setup->arena);
}

void counter_start_buffers(struct counter *counter)
{
    struct page_pool *pool = &counter->collector.pool;
    struct bump_range *buffers[] = {&counter->born, &counter->doomed, &counter->candidates,
                                    &counter->root_buffers[0], &counter->root_buffers[1]};
    for (size_t index = 0; index < G_N_ELEMENTS(buffers); index++)
        bump_start(buffers[index], pool, REGION_BUFFER, 1);
    bump_start(&counter->overwritten, pool, REGION_BUFFER, 2);
    region_start(&counter->table.region, pool, REGION_BUFFER, 8);
    counter->roots = &counter->root_buffers[0];
}

void counter_drop_pending(struct counter *counter)
{
    struct bump_range *pending[] = {&counter->born, &counter->overwritten, counter->roots,
                                    &counter->doomed};
    for (size_t index = 0; index < G_N_ELEMENTS(pending); index++)
        bump_clear(pending[index]);
    overflow_clear(&counter->table);
}
