/* G1's full collection. It marks, and then slides the objects of all regions that are not nearly
 * full towards the first of those. Humongous objects never move.
 *
 * Left out: each real worker slides within the regions that it has claimed, and so leaves one of
 * its own partly empty. */
#include "collectors/hotspot/g1.h"

enum {
    MOST_LIVE_PERCENT = 95, /* of a region that is compacted, unless room is short */
    WASTE_PERCENT = 5
};

struct compaction {
    struct g1 *g1;
    struct g1_region *filling;

    /* A real header keeps its class beside the new address. Here those of the objects that move
     * wait in order of address, at no charge. */
    ARRAY(uint64_t) headers;
    size_t next_header;
};

/* The first marked object from `at` on, or the region's `mark_top`. */
INLINE address next_marked(struct g1 *g1, const struct g1_region *region, address at)
{
    struct arena *arena = g1->collector.manager.arena;
    for (constexpr uint64_t span = 64 * WORD_BYTES; at < region->mark_top;
         at = (at + span) & -span) {
        count_one(arena, MARK_WORD);
        uint64_t bits =
            load64(arena, bitmap_byte(g1, g1->marks, at & -span)) >> at / WORD_BYTES % 64;
        if (bits)
            return at + (uint64_t)__builtin_ctzll(bits) * WORD_BYTES;
    }
    return region->mark_top;
}

BOOKKEEPING void keep_header(struct compaction *compaction, uint64_t header)
{
    array_push(compaction->headers, header);
}

BOOKKEEPING uint64_t kept_header(struct compaction *compaction, uint64_t header)
{
    /* NOLINTNEXTLINE(*NullDereference): each forwarded object has put one there */
    return header & FORWARDED ? compaction->headers.items[compaction->next_header++] : header;
}

static address take_place(struct compaction *compaction, uint64_t bytes)
{
    while (!compaction->filling->is_chosen ||
           compaction->filling->top + bytes >
               compaction->filling->bottom + g1_region_bytes(compaction->g1))
        compaction->filling++;
    return (compaction->filling->top += bytes) - bytes;
}

/* In a region that is not chosen, the dead become gaps. */
static void place_objects(struct compaction *compaction, struct g1_region *region)
{
    struct g1 *g1 = compaction->g1;
    struct arena *arena = g1->collector.manager.arena;
    for (address end = region->bottom;;) {
        address at = next_marked(g1, region, end);
        if (!region->is_chosen && at > end) {
            store64(arena, end, (at - end) | FILLER);
            note_start(arena, g1->starts, end, at - end);
        }
        if (at == region->mark_top)
            return;
        count_one(arena, SLIDE_LIVE);
        uint64_t header = load64(arena, at);
        uint64_t bytes = extent_of(&g1->collector, header);
        address place = region->is_chosen ? take_place(compaction, bytes) : at;
        add_object(&region_of(g1, place)->objects, shape_in(&g1->collector, header));
        note_start(arena, g1->starts, place, bytes);
        if (place != at) {
            keep_header(compaction, header);
            store64(arena, at, place + FORWARDED);
        }
        end = at + bytes;
    }
}

INLINE void adjust(struct tracer tracer, address field)
{
    address object = load_reference(tracer.arena, field);
    if (!object || !region_of((struct g1 *)tracer.collector, object)->is_chosen)
        return;
    count_one(tracer.arena, SLIDE_ADJUST);
    uint64_t header = load64(tracer.arena, object);
    if (header & FORWARDED)
        store_reference(tracer.arena, field, header - FORWARDED);
}

static void adjust_pointers(struct compaction *compaction, const struct g1_region *region)
{
    struct g1 *g1 = compaction->g1;
    struct tracer tracer = tracer_of(&g1->collector);
    for (address at = region->bottom; (at = next_marked(g1, region, at)) < region->mark_top;) {
        const struct shape *shape =
            shape_in(tracer.collector, kept_header(compaction, load64(tracer.arena, at)));
        if (shape->run_count)
            scan_part(tracer, shape, at + tracer.collector->manager.payload_offset, 0,
                      shape->padded_bytes, adjust);
        at += object_bytes(tracer.collector, shape);
    }
}

static void move_objects(struct compaction *compaction, const struct g1_region *region)
{
    struct g1 *g1 = compaction->g1;
    struct manager *manager = &g1->collector.manager;
    for (address at = region->bottom, bytes; (at = next_marked(g1, region, at)) < region->mark_top;
         at += bytes) {
        uint64_t word = load64(manager->arena, at), header = kept_header(compaction, word);
        bytes = extent_of(&g1->collector, header);
        if (!(word & FORWARDED))
            continue;
        count_one(manager->arena, SLIDE_MOVE);
        address copy = word - FORWARDED;
        copy_words(manager->arena, copy, at, bytes);
        store64(manager->arena, copy, header);
        payload_moved(manager->mutator, header_slot(header), at + manager->payload_offset,
                      copy + manager->payload_offset, shape_in(&g1->collector, header));
    }
}

static void choose_regions(struct g1 *g1)
{
    bool is_thorough = g1->collector.is_cramped || !has_begun(&g1->collector);
    FOR_EACH_REGION (g1, region) {
        count_one(g1->collector.manager.arena, REGION_SURVEY);
        if (starts_humongous(region) && !region->marked_bytes)
            free_region(g1, region);
        if (region->kind == FREE_REGION || region->kind == HUMONGOUS_REGION)
            continue;
        region->objects = (struct amount){};
        region->is_chosen =
            is_thorough || region->marked_bytes * 100 <= g1_region_bytes(g1) * MOST_LIVE_PERCENT;
        if (region->is_chosen)
            region->top = region->bottom;
    }
}

/* No region keeps a remembered set, so no humongous object is freed early until marking has run. */
static void reset_region(struct g1 *g1, struct g1_region *region)
{
    clear_marks(g1, region);
    if (region->top == region->bottom) {
        free_region(g1, region);
        return;
    }
    forget_cards(g1, region);
    set_cards(g1, region, CLEAN_CARD);
    if (region->kind != HUMONGOUS_REGION)
        change_kind(g1, region, OLD_REGION);
    region->is_chosen = region->is_tracked = false;
    region->mark_top = region->judged_top = region->bottom;
    region->dead_bytes = 0;
}

static void slide_regions(struct g1 *g1)
{
    struct compaction compaction = {g1, g1->regions};
    choose_regions(g1);
    FOR_EACH_REGION (g1, region)
        if (region->kind != HUMONGOUS_REGION)
            place_objects(&compaction, region);
    FOR_EACH_REGION (g1, region)
        adjust_pointers(&compaction, region);
    compaction.next_header = 0;
    FOR_EACH_REGION (g1, region)
        if (region->is_chosen)
            move_objects(&compaction, region);
    array_free(compaction.headers);
    FOR_EACH_REGION (g1, region)
        if (region->kind != FREE_REGION)
            reset_region(g1, region);
}

/* A worker leaves half a region empty on average, so a small heap gets few. */
void compact_regions(struct collector *collector)
{
    struct g1 *g1 = (struct g1 *)collector;
    double start = g1_clocks(g1).elapsed;
    retire_eden(g1);
    g1->crew.size = CLAMP(2 * (g1->counts.committed * WASTE_PERCENT / 100), 1, g1->crew.size);
    do_vm_work(&g1->crew, true,
               5); /* for weak tables, two of the passes, the bitmap and the list */
    mark_everything(g1);
    start_divided_work(&g1->crew);
    uint64_t used = g1->counts.committed - free_regions(&g1->counts);
    slide_regions(g1);
    end_divided_work(&g1->crew, used);
    bump_clear(&g1->dirty_cards);
    bump_resize(&collector->gray, 1);
    collector->survivors = count_objects(g1);
    if (!has_begun(collector))
        return;

    commit_regions(g1, heap_after_marking(&g1->counts));
    note_pause(&g1->policy, start, g1->policy.last_pause_end = g1_clocks(g1).elapsed);
    forget_survival(&g1->policy.survivor_survival);
    g1->wants_marking = should_start_marking(g1, 0);
    plan_next_pause(g1);
}
