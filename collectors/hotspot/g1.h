/* The parts of the model of G1, which collectors/plans/g1.c puts together.
 *
 * The heap is regions of one size. A region that a pause may evacuate or free is *tracked*: every
 * field that points into it, in an old or humongous region other than itself, is on a dirty card or
 * on one in its remembered set. Young regions always are.
 *
 * An object below its region's `judged_top` is dead unless the last marking marked it. Its fields
 * may then point anywhere, so nothing scans it. */
#ifndef COLLECTORS_HOTSPOT_G1_H
#define COLLECTORS_HOTSPOT_G1_H

#include "collectors/barriers/cards.h"
#include "collectors/hotspot/g1_policy.h"
#include "collectors/hotspot/vm.h"
#include "collectors/spaces/sliding.h"

#define G1_OPERATIONS(X)                                                                           \
    X(REGION_ALLOCATE)                                                                             \
    X(REGION_TAKE)    /* a region is taken, and later freed */                                     \
    X(REGION_SURVEY)  /* a pause looks at one */                                                   \
    X(REGION_BARRIER) /* a write crosses regions, or marking is on */                              \
    X(REGION_FIELD)   /* an evacuation visits a pointer */                                         \
    X(CARD_QUEUE)     /* a card is dirtied, and queued */                                          \
    X(CARD_REMEMBER)  /* it is looked for in a remembered set */                                   \
    X(CARD_MERGE)     /* an entry of a set is read, to be moved or scanned */                      \
    X(REGION_WALK)    /* a walk through a region passes an object */

DEFINE_OPERATIONS(G1_OPERATIONS)

enum { MOST_REGION_BYTES = 32 << 20, CARDS_IN_BUFFER = 256 };

enum g1_kind : uint8_t { FREE_REGION, EDEN_REGION, SURVIVOR_REGION, OLD_REGION, HUMONGOUS_REGION };
enum card_state { CLEAN_CARD, DIRTY_CARD, YOUNG_CARD };

/* An open hash table in the arena, of cards' numbers. */
struct card_set {
    address table;
    uint64_t count, slots;
};

struct g1_region {
    address bottom, top;
    enum g1_kind kind;
    bool is_tracked;

    /* During a pause that evacuates. */
    bool is_chosen, has_failed, has_dirty_cards;
    bool is_reached; /* for a humongous object: something may point to it */
    address scan_top;
    uint64_t surviving_bytes;

    address mark_top;      /* the marking under way takes what lies above this to be alive */
    address judged_top;    /* likewise, of the last that ended */
    address walk_top;      /* where marking's walk through it ends, for roots or to rebuild sets */
    uint64_t marked_bytes; /* by the marking under way */
    uint64_t dead_bytes;   /* by the last */

    uint64_t order;          /* a young one's, among those of its kind */
    struct g1_region *first; /* a humongous object's regions name its first, which has its facts */
    struct amount objects;   /* dead or alive; not kept for eden */
    struct card_set remembered;
};

enum marking_phase { NOT_MARKING, SCANNING_ROOT_REGIONS, MARKING, REBUILDING, CLEARING };

struct g1 {
    struct collector collector;
    struct space space;
    address cursor, limit; /* of the buffer that the program allocates from */
    unsigned region_shift;
    struct g1_region *regions;
    uint64_t addressable; /* the regions that there are addresses for */
    uint64_t window;      /* those of them that are used; all others are free */
    struct g1_counts counts;
    struct g1_region *filling[HUMONGOUS_REGION + 1]; /* by kind; may be null */
    struct region pages, set_pages;
    struct choices choices;
    struct g1_policy policy;
    uint64_t chance; /* if not 0, it reads no clock, and this decides how far marking gets */

    struct card_table cards;
    address starts;                /* by card: the words back to the object that covers its start */
    struct bump_range dirty_cards; /* a queue of those that are yet to be refined */
    struct bump_range later_cards; /* that a pause dirties once it has scanned all */
    uint64_t tolerated_cards;      /* refinement leaves so many to the next pause */
    struct crew crew, refiners, markers;

    /* Of the pause under way, or the last. */
    struct root_tasks roots;
    struct pause_record pause;
    uint64_t tenuring_age, most_survivors, bytes_by_age[OLDEST_AGE + 1];
    address next_cards;
    bool starts_marking;

    enum marking_phase phase;
    address marks, verdicts;  /* the bitmaps of the marking under way, and of the last */
    struct bump_range shaded; /* marked outside the markers' turns, and yet to be scanned */
    address next_walked, next_object;
    bool wants_marking;    /* the next pause starts it */
    bool is_for_humongous; /* the pause is only made for that, before a humongous allocation */
    double credit;         /* the seconds for which the markers may work to catch up */
    double program_seconds, marking_began; /* clocks that leave out pauses */

    /* The old regions that mixed collections have yet to take, with the best last. */
    ARRAY(struct g1_region *) candidates;
    uint64_t least_mixed; /* that each takes */
    bool is_mixed_next;   /* else a last young collection comes first */
};

/* g1_regions.c */
extern const struct space_kind g1_space_kind;

/* Each returns null if there is no room. Only the second and a pause's copies grow the heap. */
struct g1_region *take_region(struct g1 *g1, enum g1_kind kind, bool may_grow);
struct g1_region *take_humongous(struct g1 *g1, uint64_t bytes);

/* For a humongous object's first region, this frees all. */
void free_region(struct g1 *g1, struct g1_region *region);
void change_kind(struct g1 *g1, struct g1_region *region, enum g1_kind kind);
void commit_regions(struct g1 *g1, uint64_t count);

/* Ends the program's buffer, and its region of eden. */
void retire_eden(struct g1 *g1);

/* The objects of all regions but eden's. */
struct amount count_objects(const struct g1 *g1);

/* g1_cards.c */
void set_cards(struct g1 *g1, const struct g1_region *region, enum card_state state);
void remember_card(struct g1 *g1, struct g1_region *target, address field);
void forget_cards(struct g1 *g1, struct g1_region *region);

/* Dirties the cards of the region's remembered set, for the pause under way, and empties it. */
void merge_cards(struct g1 *g1, struct g1_region *region);
void refine_cards(struct g1 *g1);

/* g1_evacuation.c: a plan's `collect_young`, and what follows any collection. */
void evacuate_regions(struct collector *collector);
void plan_next_pause(struct g1 *g1);

/* g1_marking.c. The first two come before and after the copying of a pause that starts marking. */
void prepare_marking(struct g1 *g1);
void start_marking(struct g1 *g1);
void finish_root_regions(struct g1 *g1);

/* Lets the markers catch up with the program, which may bring their two pauses. */
void advance_marking(struct g1 *g1);

/* For a full collection: drops any marking under way, and marks all that is reachable. */
void mark_everything(struct g1 *g1);
void clear_marks(struct g1 *g1, const struct g1_region *region);
bool should_start_marking(const struct g1 *g1, uint64_t requested_bytes);

/* g1_compaction.c: a plan's `collect_all`. */
void compact_regions(struct collector *collector);

/* With a seed, the clocks stand still. */
static inline struct clocks g1_clocks(struct g1 *g1)
{
    return g1->chance ? (struct clocks){} : clocks_now(&g1->collector);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `region` is a name that it declares */
#define FOR_EACH_REGION(g1, region)                                                                \
    for (struct g1_region *region = (g1)->regions; region < (g1)->regions + (g1)->window; region++)
/* NOLINTEND(bugprone-macro-parentheses) */

INLINE uint64_t g1_region_bytes(const struct g1 *g1)
{
    return UINT64_C(1) << g1->region_shift;
}

INLINE struct g1_region *region_of(const struct g1 *g1, address at)
{
    invariant(at >= g1->pages.base && (at - g1->pages.base) >> g1->region_shift < g1->window);
    return &g1->regions[(at - g1->pages.base) >> g1->region_shift];
}

INLINE bool is_young_region(const struct g1_region *region)
{
    return region->kind == EDEN_REGION || region->kind == SURVIVOR_REGION;
}

INLINE bool starts_humongous(const struct g1_region *region)
{
    return region->first == region;
}

/* For an old region, in the unit of a `struct pause_record`. */
static inline uint64_t work_to_evacuate(const struct g1_region *region)
{
    return region->top - region->bottom - region->dead_bytes +
           region->remembered.count * CARD_BYTES;
}

INLINE void add_object(struct amount *amount, const struct shape *shape)
{
    amount->objects++;
    amount->bytes += SIMULATED ? shape->bytes : 0;
}

/* A bitmap has a bit for each word of the regions. */
INLINE address bitmap_byte(const struct g1 *g1, address bitmap, address object)
{
    return bitmap + (object - g1->pages.base) / WORD_BYTES / 8;
}

INLINE bool is_marked_in(struct g1 *g1, address bitmap, address object)
{
    return load8(g1->collector.manager.arena, bitmap_byte(g1, bitmap, object)) >>
               object / WORD_BYTES % 8 &
           1;
}

/* Marks an object, or null, unless it is taken to be alive. One with pointers goes on the stack. */
INLINE void shade(struct tracer tracer, struct bump_range *stack, address object)
{
    struct g1 *g1 = (struct g1 *)tracer.collector;
    if (!object || object >= region_of(g1, object)->mark_top)
        return;
    count_one(tracer.arena, MARK_TEST);
    address byte = bitmap_byte(g1, g1->marks, object);
    uint8_t bits = load8(tracer.arena, byte), bit = 1 << object / WORD_BYTES % 8;
    if (bits & bit)
        return;
    count_one(tracer.arena, MARK);
    store8(tracer.arena, byte, bits | bit);
    const struct shape *shape = shape_in(tracer.collector, load64(tracer.arena, object));
    region_of(g1, object)->marked_bytes += object_bytes(tracer.collector, shape);
    if (SIMULATED)
        tracer.collector->manager.mutator->traced_bytes += shape->bytes;
    if (shape->run_count)
        push(tracer.arena, stack, object);
}

/* Queues the field's card if that is clean. */
INLINE void queue_card(struct arena *arena, struct g1 *g1, address field)
{
    if (load8(arena, card_of(&g1->cards, field)) != CLEAN_CARD)
        return;
    count_one(arena, CARD_QUEUE);
    dirty_card(arena, &g1->cards, field);
    push(arena, &g1->dirty_cards, field & -(uint64_t)CARD_BYTES);
}

/* Puts the card of an old field in the set of the region that it points to, if that keeps one. */
INLINE void remember_field(struct tracer tracer, address field)
{
    struct g1 *g1 = (struct g1 *)tracer.collector;
    address object = load_reference(tracer.arena, field);
    if (object && region_of(g1, object)->is_tracked &&
        region_of(g1, object) != region_of(g1, field))
        remember_card(g1, region_of(g1, object), field);
}

/* Visits the fields in [start, end) of objects that are not dead. `at` is an object or a gap that
 * starts no later. Returns the last that it met. */
INLINE address visit_between(struct tracer tracer, address at, address start, address end,
                             field_visitor *visit)
{
    struct g1 *g1 = (struct g1 *)tracer.collector;
    address judged_top = region_of(g1, at)->judged_top;
    for (;;) {
        count_one(tracer.arena, REGION_WALK);
        uint64_t header = load64(tracer.arena, at);
        address payload = at + tracer.collector->manager.payload_offset;
        if (!(header & FILLER) && payload < end && shape_in(tracer.collector, header)->run_count &&
            (at >= judged_top || is_marked_in(g1, g1->verdicts, at)))
            scan_part(tracer, shape_in(tracer.collector, header), payload,
                      MAX(start, payload) - payload, end - payload, visit);
        address next = at + extent_of(tracer.collector, header);
        if (next >= end)
            return at;
        at = next;
    }
}

/* For a card of an old or humongous region, as far as `top`. */
INLINE void visit_card(struct tracer tracer, address card, address top, field_visitor *visit)
{
    const struct g1 *g1 = (struct g1 *)tracer.collector;
    const struct g1_region *region = region_of(g1, card);
    address first =
        region->first ? region->first->bottom : find_start(tracer.arena, g1->starts, card);
    visit_between(tracer, first, card, MIN(card + CARD_BYTES, top), visit);
}

#endif
