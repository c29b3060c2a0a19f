#include "oracle/fates.h"

enum { MOST_UNFILED_HOLDS = 1 << 16 };

/* A later clock is filed as its distance plus one, and NEVER as 0. */
static void put_later(struct buckets *buckets, uint32_t clock, uint32_t later)
{
    buckets_put(buckets, later == NEVER ? 0 : later - clock + 1);
}

static uint32_t take_later(struct buckets *buckets, uint32_t clock)
{
    uint32_t distance = buckets_take(buckets);
    return distance ? clock + distance - 1 : NEVER;
}

void file_fate(struct fates *fates, uint32_t object, struct object_fate fate)
{
    buckets_choose(&fates->objects, object / EPOCH_CLOCKS);
    buckets_put(&fates->objects, object % EPOCH_CLOCKS);
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        put_later(&fates->objects, object, fate.deaths[oracle]);
    buckets_put(&fates->objects, fate.shape);
    buckets_put(&fates->objects, fate.used_at);
}

static void put_hold(struct buckets *holds, struct hold hold)
{
    buckets_choose(holds, hold.from / EPOCH_CLOCKS);
    buckets_put(holds, hold.from % EPOCH_CLOCKS);
    buckets_put(holds, 2 * (uint64_t)(hold.from - hold.object) + hold.is_last);
    put_later(holds, hold.from, hold.until);
}

static void file_waiting_holds(struct fates *fates)
{
    for (size_t index = 0; index < fates->held.count; index++)
        keyed_list_add(&fates->order, fates->held.items[index].from / EPOCH_CLOCKS, index);
    keyed_list_sort(&fates->order);
    for (size_t index = 0; index < fates->held.count; index++)
        put_hold(&fates->holds, fates->held.items[fates->order.pairs.items[index].value]);
    fates->held.count = fates->order.pairs.count = 0;
}

/* Holds of earlier epochs wait, so that each bucket gets many at a time. */
void file_hold(struct fates *fates, struct hold hold, uint32_t clock)
{
    if (hold.from / EPOCH_CLOCKS == clock / EPOCH_CLOCKS) {
        put_hold(&fates->holds, hold);
        return;
    }
    array_push(fates->held, hold);
    if (fates->held.count == MOST_UNFILED_HOLDS)
        file_waiting_holds(fates);
}

static void read_objects(struct fates *fates, uint32_t epoch)
{
    array_reserve(fates->epoch, EPOCH_CLOCKS);
    for (buckets_read(&fates->objects, epoch); buckets_have_more(&fates->objects);) {
        uint32_t object = epoch * EPOCH_CLOCKS + buckets_take(&fates->objects);
        struct object_fate *fate = &fates->epoch.items[object % EPOCH_CLOCKS];
        for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
            fate->deaths[oracle] = take_later(&fates->objects, object);
        fate->shape = buckets_take(&fates->objects);
        fate->used_at = buckets_take(&fates->objects);
    }
}

/* The order of a collection's roots must not depend on when their holds were filed. So of those
 * that start together, objects' last holds come first, the youngest object's first; then the
 * others, from the one that was found last. The list is in reverse. */
static void read_holds(struct fates *fates, uint32_t epoch)
{
    fates->held.count = fates->order.pairs.count = 0;
    for (buckets_read(&fates->holds, epoch); buckets_have_more(&fates->holds);) {
        uint32_t from = epoch * EPOCH_CLOCKS + buckets_take(&fates->holds);
        uint64_t age = buckets_take(&fates->holds);
        struct hold hold = {from - age / 2, from, take_later(&fates->holds, from), age % 2};
        keyed_list_add(&fates->order, hold.is_last ? hold.object : 0, fates->held.count);
        array_push(fates->held, hold);
    }
    keyed_list_sort(&fates->order);
    struct keyed *pairs = fates->order.pairs.items;
    for (size_t index = 0; index < fates->held.count; index++)
        pairs[index].key = ~fates->held.items[pairs[index].value].from;
    keyed_list_sort(&fates->order);
    fates->next_in_order = fates->held.count;
}

void read_epoch(struct fates *fates, uint32_t epoch)
{
    if (!epoch)
        file_waiting_holds(fates);
    read_objects(fates, epoch);
    read_holds(fates, epoch);
}

void fates_free(struct fates *fates)
{
    buckets_free(&fates->objects);
    buckets_free(&fates->holds);
    array_free(fates->held);
    keyed_list_free(&fates->order);
    array_free(fates->epoch);
}
