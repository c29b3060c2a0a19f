/* What the oracles' pass learns too late for a replay: an object's deaths, which are wanted at its
 * birth, and a hold's end, which is wanted at its start. They wait on the disk, filed by *epoch*,
 * and the next pass reads them back in order. */
#ifndef ORACLE_FATES_H
#define ORACLE_FATES_H

#include "oracle/oracle.h"
#include "support/buckets.h"
#include "support/keyed_list.h"

/* Epoch k has the clocks from k times this. */
enum { EPOCH_CLOCKS = 1 << 15 };

struct object_fate {
    uint32_t deaths[ORACLE_COUNT];
    uint32_t shape;
    uint64_t used_at; /* the bytes allocated by its last use */
};

/* The object is a root of any collection at a clock from `from` to before `until`. */
struct hold {
    uint32_t object, from, until;
    uint32_t is_last; /* of that object's */
};

/* Starts as all zeroes. */
struct fates {
    struct buckets objects, holds;
    ARRAY(struct hold) held;         /* those not yet filed; later, those of the epoch last read */
    struct keyed_list order;         /* indices into `held` */
    size_t next_in_order;            /* counts down */
    ARRAY(struct object_fate) epoch; /* of the objects born in the epoch last read */
};

/* It pays to file objects in order of birth. */
void file_fate(struct fates *fates, uint32_t object, struct object_fate fate);

/* `clock` is the present one. */
void file_hold(struct fates *fates, struct hold hold, uint32_t clock);

/* Comes after the last filing, and then for each later epoch as its first clock starts. */
void read_epoch(struct fates *fates, uint32_t epoch);

static inline const struct object_fate *fate_of(const struct fates *fates, uint32_t object)
{
    return &fates->epoch.items[object % EPOCH_CLOCKS];
}

/* Returns one more hold that starts at this clock, or null. The clocks must come in order. */
static inline const struct hold *next_hold(struct fates *fates, uint32_t clock)
{
    if (!fates->next_in_order || ~fates->order.pairs.items[fates->next_in_order - 1].key != clock)
        return NULL;
    return &fates->held.items[fates->order.pairs.items[--fates->next_in_order].value];
}

void fates_free(struct fates *fates);

#endif
