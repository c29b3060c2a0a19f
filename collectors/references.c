#include "collectors/references.h"

#include "collectors/collector.h"

/* What one reference adds to a collection of HotSpot's, in instructions, as `make validate-java`
 * measures it. The first is midway between a referent that is marked before it and one after. */
enum { KEPT_INSTRUCTIONS = 156, CLEARED_INSTRUCTIONS = 269 };

/* An entry that a later one replaces is as good as dead. A collection has cleared it only if its
 * referent was dead by then; one that awaits its finalizer was, though the trace holds it. */
static void replace(struct referral *entry, uint32_t clock)
{
    if (entry->until < clock) /* it is of an earlier object in that slot */
        return;
    entry->until = 0;
    entry->is_awaited &= entry->strength == FINAL || entry->referent_until < clock;
}

void enter_reference(struct manager *manager, struct referral referral)
{
    struct references *references = &((struct collector *)manager)->references;
    uint32_t place = number_map_remove(&references->places, referral.slot);
    if (place)
        replace(&references->entries.items[place - 1], clock_of(manager->mutator));
    if (referral.referent) {
        array_push(references->entries, referral);
        number_map_set(&references->places, referral.slot, references->entries.count);
    }
}

/* A trial looks for the least heap, in which nothing is kept that can go. */
void prepare_references(struct collector *collector, bool is_full)
{
    struct references *references = &collector->references;
    references->is_young = !is_full;
    references->keeps_soft = references->policy == KEEP_SOFT && !references->must_clear &&
                             !collector->sizing.trial && !is_warming_up(collector);
    references->has_kept = references->must_clear = false;
}

static size_t first_in_sight(const struct references *references)
{
    return references->is_young ? references->old_count : 0;
}

static bool is_kept_softly(const struct references *references, const struct referral *entry,
                           uint32_t clock)
{
    return references->keeps_soft && entry->strength == SOFT && entry->until > clock &&
           entry->referent_until <= clock;
}

address next_soft_referent(struct collector *collector, size_t *cursor)
{
    struct references *references = &collector->references;
    uint32_t clock = clock_of(collector->manager.mutator);
    *cursor = MAX(*cursor, first_in_sight(references));
    while (references->keeps_soft && *cursor < references->entries.count) {
        const struct referral *entry = &references->entries.items[(*cursor)++];
        if (is_kept_softly(references, entry, clock)) {
            references->has_kept = true;
            return reference_to(&collector->manager, entry->referent);
        }
    }
    return 0;
}

/* Charges for the entry, and returns whether it stays. One that is dead by now was still there to
 * clear if the program waited for that: the recording collected more often than this replay. */
static bool process(struct collector *collector, const struct referral *entry)
{
    struct manager *manager = &collector->manager;
    uint32_t clock = clock_of(manager->mutator);
    bool is_alive = entry->until > clock;
    bool stays = is_alive && (entry->referent_until > clock ||
                              is_kept_softly(&collector->references, entry, clock));
    if (is_alive || entry->is_awaited)
        count_many(manager->arena, MEASURED, stays ? KEPT_INSTRUCTIONS : CLEARED_INSTRUCTIONS);
    if (is_alive)
        load64(manager->arena, reference_to(manager, entry->slot));
    if (stays)
        load64(manager->arena, reference_to(manager, entry->referent));
    return stays;
}

static bool is_young_in(const struct collector *collector, uint32_t slot)
{
    const struct references *references = &collector->references;
    address object = reference_to(&collector->manager, slot);
    if (references->is_young_object)
        return references->is_young_object(collector, object);
    return references->young_base && object >= references->young_base;
}

static bool is_still_young(const struct collector *collector, const struct referral *entry)
{
    return is_young_in(collector, entry->slot) || is_young_in(collector, entry->referent);
}

static void put_entry(struct references *references, size_t index, struct referral entry)
{
    references->entries.items[index] = entry;
    number_map_set(&references->places, entry.slot, index + 1);
}

void process_references(struct collector *collector)
{
    struct references *references = &collector->references;
    size_t old = first_in_sight(references), kept = old;
    for (size_t index = old; index < references->entries.count; index++) {
        struct referral entry = references->entries.items[index];
        if (number_map_get(&references->places, entry.slot) == index + 1)
            number_map_remove(&references->places, entry.slot);
        if (!process(collector, &entry))
            continue;
        bool is_old = !is_still_young(collector, &entry);
        if (is_old && old < kept)
            put_entry(references, kept, references->entries.items[old]);
        put_entry(references, is_old ? old++ : kept, entry);
        kept++;
    }
    references->old_count = old;
    references->entries.count = kept;
}

bool give_up_soft_referents(struct collector *collector)
{
    struct references *references = &collector->references;
    references->must_clear =
        references->has_kept && collector->pool.limit >= collector->sizing.most_pages;
    return references->must_clear;
}

void references_free(struct references *references)
{
    array_free(references->entries);
    number_map_free(&references->places);
}
