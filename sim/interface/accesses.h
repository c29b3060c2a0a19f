/* The program's accesses and pointer writes, for the loops that play them: the replay's own, and
 * those that a manager compiles around its barriers. */
#ifndef SIM_INTERFACE_ACCESSES_H
#define SIM_INTERFACE_ACCESSES_H

#include "sim/interface/access_steps.h"

INLINE address probe_address(const uint64_t *windows, probe at)
{
    return windows[at >> WINDOW_BITS] + (uint64_t)at * WORD_BYTES;
}

/* The arena holds none of the program's data, so a native access writes back what it reads. */
PROGRAM_ACCESS void touch_natively(char *memory, address at)
{
    volatile char *byte = memory + at;
    *byte = *byte;
}

/* All managers share this one loop, or its copies' speeds would differ by more than theirs do. */
void touch_all_natively(char *memory, const uint64_t *windows, const probe *at, const probe *end,
                        uint64_t mask);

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

/* Makes accesses to contiguous objects, with no read barrier. A native run applies `mask` to their
 * addresses. This is touch_as_program with the machine's clock kept in a register. */
INLINE void play_plain_accesses(struct arena *arena, const uint64_t *windows, const probe *at,
                                const probe *end, uint64_t mask)
{
    if (!SIMULATED) {
        if (at < end)
            touch_all_natively(arena->memory, windows, at, end, mask);
        return;
    }
    struct machine *machine = &arena->machine;
    const uint16_t *hints = machine->hints;
    const uint64_t *armed = machine->armed;
    uint64_t *stamps = machine->stamps;
    unsigned shift = machine->line_shift;
    uint64_t now = machine->now;
    for (; at < end; at++) {
        __builtin_prefetch(&windows[at[LOOK_AHEAD] >> WINDOW_BITS]);
        address touched = probe_address(windows, *at);
        uint64_t line = touched >> shift, entry = hints[hint_of(line)];
        now++;
        if (likely(armed[entry] == line)) {
            stamps[entry] = now;
        } else {
            machine->now = now;
            machine->payer = arena->program_payer;
            machine_touch_unarmed(machine, touched);
            machine->payer = arena->payer;
        }
    }
    machine->now = now;
}

typedef void read_barrier(struct manager *manager, address object);

PRICED void run_read_barrier(read_barrier *barrier, struct manager *manager, address object)
{
    barrier(manager, object);
}

/* The body of a layout's `play`. `on_use` runs as the program turns to another object, and
 * `on_load` for each pointer that it loads. Either may be null. */
INLINE void play_accesses(struct manager *manager, const probe *at, const probe *end, walker *walk,
                          read_barrier *on_use, read_barrier *on_load)
{
    const struct mutator *mutator = manager->mutator;
    struct arena *arena = manager->arena;
    const struct owner *owners = mutator->owners;
    const uint64_t *windows = mutator->windows;
    const uint32_t *loaded = on_load ? mutator->loaded + (at - mutator->probes) : NULL;
    for (uint32_t last_slot = 0; at < end; at++) {
        const struct owner *owner = &owners[*at >> WINDOW_BITS];
        address touched = probe_address(windows, *at);
        if (on_use && owner->slot != last_slot)
            run_read_barrier(on_use, manager,
                             given(reference_to(manager, last_slot = owner->slot)));
        if (*at >= owner->first_piece_end) {
            uint64_t offset = (uint64_t)(*at - owner->slot * WINDOW_WORDS) * WORD_BYTES;
            touched = walk(manager, touched - offset - manager->payload_offset,
                           &mutator->shapes[owner->shape], offset)
                          .start;
        }
        touch_as_program(arena, touched);
        uint32_t target = on_load ? *loaded++ : 0;
        if (target)
            run_read_barrier(on_load, manager, given(reference_to(manager, target)));
    }
}

/* A walker that charges its loads only if `is_charged`. */
typedef struct piece piece_finder(struct manager *manager, address object,
                                  const struct shape *shape, uint64_t offset, bool is_charged);

BOOKKEEPING struct piece find_for_free(piece_finder *find, struct manager *manager, address object,
                                       const struct shape *shape, uint64_t offset)
{
    return find(manager, object, shape, offset, false);
}

/* Defines a layout's `walk` and `locate` from a piece_finder. */
#define DEFINE_WALK_AND_LOCATE(find)                                                               \
    INLINE REPLAY_LOOP struct piece walk(struct manager *manager, address object,                  \
                                         const struct shape *shape, uint64_t offset)               \
    {                                                                                              \
        return find(manager, object, shape, offset, true);                                         \
    }                                                                                              \
    INLINE REPLAY_LOOP struct piece locate(struct manager *manager, address object,                \
                                           const struct shape *shape, uint64_t offset)             \
    {                                                                                              \
        return find_for_free(find, manager, object, shape, offset);                                \
    }

/* A pointer write, as addresses: `field` of `object` is about to hold `target`, which may be 0. */
struct write {
    address object, field, target;
};

/* Prefetches on the host for the writes after this one: first their slots, and then their fields.
 */
BOOKKEEPING void expect_writes(const struct manager *manager, const struct pointer_write *write)
{
    if (!SIMULATED)
        return;
    const struct pointer_write *far = write + LOOK_AHEAD, *near = write + LOOK_AHEAD / 2;
    __builtin_prefetch(&manager->mutator->windows[far->slot]);
    __builtin_prefetch(&manager->mutator->windows[far->target]);
    __builtin_prefetch(manager->arena->memory + payload_of(manager->mutator, near->slot) +
                       near->offset);
}

/* Returns where a write falls now. `locate` is null if objects are contiguous. */
BOOKKEEPING struct write place_write(struct manager *manager, const struct pointer_write *write,
                                     walker *locate)
{
    const struct mutator *mutator = manager->mutator;
    address object = reference_to(manager, write->slot);
    address field = object + manager->payload_offset + write->offset;
    if (locate)
        field = locate(manager, object, &mutator->shapes[mutator->owners[write->slot].shape],
                       write->offset)
                    .start;
    return (struct write){object, field, reference_to(manager, write->target)};
}

#endif
