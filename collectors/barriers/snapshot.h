/* The snapshot barrier (Yuasa, 1990). Marking keeps all that was reachable when it started, because
 * it copies the roots at once and, until it ends, each pointer that is overwritten is shaded. */
#ifndef COLLECTORS_BARRIERS_SNAPSHOT_H
#define COLLECTORS_BARRIERS_SNAPSHOT_H

#include "collectors/tracer.h"

struct snapshot {
    bool is_on;
    struct bump_range roots; /* yet to be shaded */
};

static inline void snapshot_start(struct collector *collector, void *state)
{
    bump_start(&((struct snapshot *)state)->roots, &collector->pool, REGION_METADATA, 1);
}

/* Copies the roots, and turns the barrier on. */
static inline void take_snapshot(struct manager *manager, struct snapshot *snapshot)
{
    const uint32_t *slots;
    size_t roots = manager->mutator->find_roots(manager->mutator, &slots);
    count_many(manager->arena, SNAPSHOT_ROOT, roots);
    for (size_t index = 0; index < roots; index++)
        push(manager->arena, &snapshot->roots, reference_to(manager, slots[index]));
    snapshot->is_on = true;
}

/* Turns the barrier off, once every root has been shaded. */
static inline void drop_snapshot(struct snapshot *snapshot)
{
    invariant(is_empty(&snapshot->roots));
    snapshot->is_on = false;
    bump_clear(&snapshot->roots);
}

INLINE bool is_snapshot_on(struct tracer tracer, void *state, struct write write)
{
    (void)tracer, (void)write;
    return ((struct snapshot *)state)->is_on;
}

/* Defines `snapshot_barrier` for a plan whose shade(tracer, object) marks an object or null. */
#define DEFINE_SNAPSHOT_BARRIER(shade)                                                             \
    INLINE void shade_overwritten(struct tracer tracer, void *state, struct write write)           \
    {                                                                                              \
        (void)state;                                                                               \
        count_one(tracer.arena, SNAPSHOT_BARRIER);                                                 \
        shade(tracer, load_reference(tracer.arena, write.field));                                  \
    }                                                                                              \
    static const struct barrier_kind snapshot_barrier = {.start = snapshot_start,                  \
                                                         .fast_path = count_barrier_test,          \
                                                         .applies = is_snapshot_on,                \
                                                         .slow_path = shade_overwritten,           \
                                                         .stays_in_registers = true};

#endif
