#include "sim/tape/cast.h"

#include "support/fail.h"

enum { FEWEST_TO_DROP = 1 << 12 };

struct cast *cast_start(struct history *history, struct shape_table *shapes,
                        struct block_builder *block)
{
    struct cast *cast = memory_reserve(sizeof *cast);
    cast->pool.pointer_shift = __builtin_ctzll(history->totals.pointer_bytes);
    cast->meter = meter_start(&history->totals, &block->summary->placements);
    cast->history = history;
    cast->shapes = shapes;
    cast->block = block;
    *(struct member *)birth_table_add(&cast->members, sizeof(struct member)) = (struct member){0};
    read_epoch(&history->fates, 0);
    return cast;
}

static void measure_survival(struct cast *cast, const struct member *member)
{
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        if (member->deaths[oracle] == NEVER)
            meter_survivor(&cast->meter, oracle, shape_of(cast, member)->bytes, member->used_at,
                           member->deaths[ORACLE_REACH] != NEVER);
}

/* An object that the program never frees needs no slot once it is unreachable. */
static inline enum oracle last_oracle(const struct member *member)
{
    uint32_t freed = member->deaths[ORACLE_PROGRAM];
    return freed != NEVER && freed >= member->deaths[ORACLE_REACH] ? ORACLE_PROGRAM : ORACLE_REACH;
}

static inline void take_slot_back(struct cast *cast, struct member *member)
{
    const struct shape *shape = shape_of(cast, member);
    measure_survival(cast, member);
    slots_return(&cast->slots, member->slot, windows_of(shape));
    fields_free(&cast->pool, member->fields, shape->bytes);
    if (shape->bytes >= SMALLEST_BLANK_OBJECT)
        blanks_remove(&cast->blanks, member->slot);
    member->slot = 0;
    cast->departed++;
}

static inline void note_death(struct cast *cast, enum oracle oracle, struct member *member)
{
    meter_death(&cast->meter, oracle, shape_of(cast, member)->bytes, member->used_at);
    if (oracle == last_oracle(member) && !number_map_get(&cast->pins, member->slot))
        take_slot_back(cast, member);
}

void cast_pin(struct cast *cast, uint32_t object, uint32_t until)
{
    uint32_t slot = member_of(cast, object)->slot;
    number_map_set(&cast->pins, slot, number_map_get(&cast->pins, slot) + 1);
    if (until != NEVER)
        calendar_add(&cast->unpinnings, until, object);
}

static void unpin(struct cast *cast, struct member *member)
{
    uint32_t left = number_map_remove(&cast->pins, member->slot) - 1;
    if (left)
        number_map_set(&cast->pins, member->slot, left);
    else if (member->deaths[last_oracle(member)] <= cast->meter.clock)
        take_slot_back(cast, member);
}

static void end_clock(struct cast *cast)
{
    uint32_t clock = cast->meter.clock;
    for (const struct hold *hold; (hold = next_hold(&cast->history->fates, clock));)
        block_add_hold(cast->block, member_of(cast, hold->object)->slot, clock, hold->until);
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++) {
        for (uint32_t object; (object = calendar_take(&cast->calendars[oracle], clock));) {
            struct member *member = member_of(cast, object);
            if (object != cast->reallocated)
                block_add_free(cast->block, oracle, member->slot);
            note_death(cast, oracle, member);
        }
        block_add_free(cast->block, oracle, 0);
    }
    for (size_t index = 0; index < cast->freed.count; index++)
        note_death(cast, ORACLE_PROGRAM, member_of(cast, cast->freed.items[index]));
    cast->freed.count = 0;
    if (G_UNLIKELY(cast->pins.insertions))
        for (uint32_t object; (object = calendar_take(&cast->unpinnings, clock));)
            unpin(cast, member_of(cast, object));
    meter_end_of_clock(&cast->meter);
}

static bool has_slot(void *context, void *member, uint32_t object, uint32_t index)
{
    (void)context, (void)index;
    return !object || ((struct member *)member)->slot;
}

/* Large objects stop getting windows while there are still plenty for small ones. */
static void give_slot(struct cast *cast, struct member *member, uint32_t object)
{
    uint32_t windows = windows_of(shape_of(cast, member));
    if (windows > 1 && cast->slots.highest > PROBED_SLOTS / 2 &&
        !slots_can_reuse(&cast->slots, windows))
        member->shape = shape_with_one_window(cast->shapes, member->shape, object);
    const struct shape *shape = shape_of(cast, member);
    uint32_t slot = slots_take(&cast->slots, windows_of(shape));
    if (!slot)
        fail("%s: allocation %u exceeds the limit of 2^%d live objects", cast->history->trace_name,
             object, SLOT_BITS);
    member->slot = slot;
    member->lacks_windows = slot >= PROBED_SLOTS || shape->has_one_window;
}

static void measure_birth(struct cast *cast, uint64_t bytes, uint32_t old)
{
    uint64_t replaced[ORACLE_COUNT] = {0};
    uint64_t old_bytes = old ? shape_of(cast, member_of(cast, old))->bytes : 0;
    for (enum oracle oracle = 0; is_resize(old_bytes, bytes) && oracle < ORACLE_COUNT; oracle++)
        replaced[oracle] =
            member_of(cast, old)->deaths[oracle] == cast->meter.clock + 1 ? old_bytes : 0;
    meter_birth(&cast->meter, bytes, replaced);
    block_add_reachable(cast->block, cast->meter.held[ORACLE_REACH] - replaced[ORACLE_REACH]);
}

struct member *cast_add(struct cast *cast, uint32_t old)
{
    end_clock(cast);
    if (cast->departed >= FEWEST_TO_DROP && cast->departed >= cast->members.count / 3) {
        birth_table_filter(&cast->members, sizeof(struct member), has_slot, NULL);
        cast->departed = 0;
    }
    uint32_t object = cast->meter.clock + 1;
    if (object % EPOCH_CLOCKS == 0) {
        read_epoch(&cast->history->fates, object / EPOCH_CLOCKS);
        for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
            calendar_next_epoch(&cast->calendars[oracle]);
        calendar_next_epoch(&cast->unpinnings);
    }
    const struct object_fate *fate = fate_of(&cast->history->fates, object);
    struct member *member = birth_table_add(&cast->members, sizeof *member);
    *member = (struct member){.shape = fate->shape, .used_at = fate->used_at};
    memcpy(member->deaths, fate->deaths, sizeof member->deaths);
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        if (fate->deaths[oracle] != NEVER)
            calendar_add(&cast->calendars[oracle], fate->deaths[oracle], object);
    give_slot(cast, member, object);
    measure_birth(cast, shape_of(cast, member)->bytes, old);
    cast->reallocated = old;
    return member;
}

void cast_note_free(struct cast *cast, uint32_t object)
{
    array_push(cast->freed, object);
}

void cast_finish(struct cast *cast)
{
    end_clock(cast);
    const struct member *members = (const struct member *)cast->members.items.items;
    for (uint32_t index = 0; index < cast->members.count; index++)
        if (members[index].slot)
            measure_survival(cast, &members[index]);
    meter_finish(&cast->meter);
    cast->block->summary->slots = cast->slots.highest + 1;

    birth_table_free(&cast->members);
    array_free(cast->pool.cells);
    slots_free(&cast->slots);
    blanks_free(&cast->blanks);
    array_free(cast->freed);
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        calendar_free(&cast->calendars[oracle]);
    calendar_free(&cast->unpinnings);
    number_map_free(&cast->pins);
    memory_release(cast, sizeof *cast);
}
