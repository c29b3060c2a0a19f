/* The program's accesses under a manager that takes part in them. */
#ifndef SIM_INTERFACE_ACCESSES_H
#define SIM_INTERFACE_ACCESSES_H

#include "sim/interface/access_steps.h"
#include "sim/interface/native_touch.h"

INLINE address probe_address(const uint64_t *windows, probe at)
{
    return windows[at >> WINDOW_BITS] + (uint64_t)at * WORD_BYTES;
}

INLINE void touch_as_program(struct arena *arena, address at)
{
    if (!SIMULATED) {
        touch_natively(arena->memory, at);
    } else if (!machine_touch_armed(&arena->machine, at)) {
        arena->machine.payer = arena->program_payer;
        machine_touch_unarmed(&arena->machine, at);
        arena->machine.payer = arena->payer;
    }
}

/* A barrier on an object. */
typedef void object_barrier(struct manager *manager, address object);
typedef struct piece walker(struct manager *manager, address object, const struct shape *shape,
                            uint64_t offset);

/* `on_use` runs as the program turns to another object, and `on_load` for each pointer that it
 * loads. Either may be null. */
INLINE void play_accesses(struct manager *manager, const probe *at, const probe *end,
                          const uint32_t *loaded, walker *walk, object_barrier *on_use,
                          object_barrier *on_load)
{
    const struct mutator *mutator = manager->mutator;
    struct arena *arena = manager->arena;
    const struct owner *owners = mutator->owners;
    const uint64_t *windows = mutator->windows;
    for (uint32_t last_slot = 0; at < end; at++) {
        const struct owner *owner = &owners[*at >> WINDOW_BITS];
        address touched = probe_address(windows, *at);
        if (on_use && owner->slot != last_slot)
            on_use(manager, reference_to(manager, last_slot = owner->slot));
        if (*at >= owner->first_piece_end) {
            uint64_t offset = (uint64_t)(*at - owner->slot * WINDOW_WORDS) * WORD_BYTES;
            touched = walk(manager, touched - offset - manager->payload_offset,
                           &mutator->shapes[owner->shape], offset)
                          .start;
        }
        touch_as_program(arena, touched);
        uint32_t target = on_load ? *loaded++ : 0;
        if (target)
            on_load(manager, reference_to(manager, target));
    }
}

/* Defines a layout's `walk` and `locate` from `find`, a walker with one more parameter,
 * `is_charged`. Calibration knows `locate` by name. */
#define DEFINE_WALK_AND_LOCATE(find)                                                               \
    INLINE struct piece walk(struct manager *manager, address object, const struct shape *shape,   \
                             uint64_t offset)                                                      \
    {                                                                                              \
        return find(manager, object, shape, offset, true);                                         \
    }                                                                                              \
    static struct piece locate(struct manager *manager, address object, const struct shape *shape, \
                               uint64_t offset)                                                    \
    {                                                                                              \
        return find(manager, object, shape, offset, false);                                        \
    }

#endif
