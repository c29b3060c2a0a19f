#include "collectors/count_statistics.h"

enum { SMALLEST_OBJECT = 2 * WORD_BYTES };

struct object_tally {
    uint64_t operations;
    uint32_t highest, epoch;
};

void tally_start(struct tally *tally, struct count_statistics *totals, const struct arena *arena)
{
    *tally = (struct tally){.totals = totals,
                            .bytes = arena->bytes / SMALLEST_OBJECT * sizeof *tally->objects};
    tally->objects = totals ? memory_reserve(tally->bytes) : NULL;
}

void tally_free(struct tally *tally)
{
    memory_release(tally->objects, tally->bytes);
}

void tally_birth(struct tally *tally, address object, uint64_t bytes)
{
    tally->objects[object / SMALLEST_OBJECT] = (struct object_tally){.epoch = tally->epoch};
    tally->born++;
    tally->born_bytes += bytes;
}

bool tally_is_new(const struct tally *tally, address object)
{
    return tally->objects[object / SMALLEST_OBJECT].epoch == tally->epoch;
}

void tally_death(struct tally *tally, address object)
{
    tally->totals->died_by_counting++;
    tally->source = tally_is_new(tally, object) ? NEW_DEATH_DECREMENTS : OLD_DEATH_DECREMENTS;
}

void tally_survivor(struct tally *tally, address object, uint64_t bytes)
{
    if (tally_is_new(tally, object)) {
        tally->totals->survived++;
        tally->totals->survived_bytes += bytes;
    }
}

void tally_operation(struct tally *tally, address object, uint64_t count)
{
    struct count_statistics *totals = tally->totals;
    struct object_tally *own = &tally->objects[object / SMALLEST_OBJECT];
    totals->operations[tally->source]++;
    if (count && tally_is_new(tally, object))
        count--; /* the one that it was born with is no reference */
    for (; own->highest < count && own->highest + 1 < TALLIED_COUNTS; own->highest++) {
        uint32_t reached = own->highest + 1;
        totals->reached[reached]++;
        if (!(reached & own->highest)) /* it has just outgrown so many bits */
            totals->overflow_operations[__builtin_ctz(reached)] += own->operations;
    }
    own->operations++;
    for (unsigned bits = 0; own->highest >> bits; bits++)
        totals->overflow_operations[bits]++;
}

void tally_collection(struct tally *tally, uint64_t died_by_tracing)
{
    tally->totals->born += tally->born;
    tally->totals->born_bytes += tally->born_bytes;
    tally->totals->died_by_tracing += died_by_tracing;
    tally->born = tally->born_bytes = 0;
    tally->epoch++;
}
