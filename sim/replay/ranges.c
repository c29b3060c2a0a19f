#include "sim/replay/ranges.h"

#include "sim/interface/accesses.h"

#include <assert.h>

/* Returns the piece that holds `offset`, and if `is_charged`, charges the loads that reach it. */
static struct piece find_piece(struct run *run, uint32_t slot, uint64_t offset, bool is_charged)
{
    struct manager *manager = run->manager;
    if (!manager->layout)
        return (struct piece){payload_of(&run->mutator, slot) + offset, UINT64_MAX};
    return (is_charged ? manager->layout->walk : manager->layout->locate)(
        manager, reference_to(manager, slot), shape_at(run, slot), offset);
}

static void play_access(struct run *run, const union step *step, uint64_t offset, uint64_t bytes)
{
    enum { NATIVE_STRIDE = 64 };
    struct arena *arena = &run->arena;
    for (uint64_t end = offset + bytes; offset < end; offset += bytes) {
        struct piece piece = find_piece(run, step->slot, offset, true);
        bytes = MIN(piece.bytes, end - offset);
        arena->machine.payer = arena->program_payer;
        if (SIMULATED && step->kind == STEP_READ)
            machine_read_resident(&arena->machine, piece.start, bytes);
        else
            touch_range(arena, piece.start, bytes);
        arena->machine.payer = arena->payer;
        for (uint64_t done = 0; !SIMULATED && done < bytes; done += NATIVE_STRIDE)
            touch_natively(arena->memory, (piece.start + done) & run->options.address_mask);
    }
}

/* The pages of an object in pieces hold other objects too, so it gives none back. */
static void play_discard(struct run *run, const union step *step, uint64_t offset, uint64_t bytes)
{
    if (run->manager->layout || !(step->shape >> run_oracle(&run->options) & 1))
        return;
    address start = payload_of(&run->mutator, step->slot) + offset;
    address first_page = align_up(start, PAGE_BYTES);
    run_watch_footprint(run);
    if (first_page < start + bytes)
        machine_give_back(&run->arena.machine, first_page, start + bytes - first_page);
}

static void play_misses(struct run *run, const uint32_t *lines, size_t count)
{
    struct machine *machine = &run->arena.machine;
    if (is_flat(run->options.machine))
        return;
    machine->payer = run->arena.program_payer;
    for (size_t index = 0; index < count; index++)
        machine_miss_outside(machine, (uint64_t)lines[index] * REFERENCE_LINE_BYTES);
    machine->payer = run->arena.payer;
}

static void play_kernel_work(uint64_t counts[KERNEL_TASK_COUNT], const struct kernel_work *work)
{
    counts[KERNEL_SYSTEM_CALL] += work->calls;
    counts[KERNEL_COPIED_BYTE] += work->copied_bytes;
    counts[KERNEL_FIRST_TOUCH] += work->fresh_pages;
    counts[KERNEL_RELEASE] += work->fresh_pages;
    counts[KERNEL_FILE_FAULT] += work->file_faults;
}

static void play_timing(struct run *run, enum step_kind kind, const void *data, size_t bytes)
{
    if (kind == STEP_MISSES)
        play_misses(run, data, bytes / sizeof(uint32_t));
    else if (kind == STEP_SAMPLE)
        take_program_sample(run, data);
    else
        play_kernel_work(run->result.ledger.mutator.kernel, data);
}

static void play_referral(struct manager *manager, uint32_t slot, struct tape_referral rest)
{
    if (SIMULATED && manager->refer)
        manager->refer(manager,
                       (struct referral){slot, rest.until, rest.referent, rest.referent_until,
                                         rest.strength, rest.is_awaited});
}

void play_range_step(struct run *run, const union step *step)
{
    struct machine *machine = &run->arena.machine;
    uint64_t offset = step[1].operands[0], bytes = step[1].operands[1];
    switch (step->kind) {
    case STEP_DISCARD:
        play_discard(run, step, offset, bytes);
        break;
    case STEP_TOUCH:
        machine->payer = run->arena.program_payer;
        machine_use_outside(machine, offset, bytes);
        machine->payer = run->arena.payer;
        break;
    case STEP_RELEASE:
        machine_release_outside(machine, offset, bytes);
        break;
    case STEP_REFER:
        play_referral(run->manager, step->slot, step[1].referral);
        break;
    case STEP_MISSES:
    case STEP_SAMPLE:
    case STEP_KERNEL:
        if (SIMULATED && run->options.machine)
            play_timing(run, step->kind,
                        (const char *)tape_stream(run->reader, STREAM_TIMING) + offset, bytes);
        break;
    default:
        assert(step->kind == STEP_RANGE || step->kind == STEP_READ);
        play_access(run, step, offset, bytes);
    }
}

void play_copy(struct run *run, uint32_t to, uint32_t from, uint64_t bytes)
{
    for (uint64_t offset = 0, length; offset < bytes; offset += length) {
        struct piece source = find_piece(run, from, offset, true);
        struct piece destination = find_piece(run, to, offset, true);
        length = MIN(MIN(source.bytes, destination.bytes), bytes - offset);
        arena_mimic_copy(&run->arena, destination.start, source.start, length);
    }
}

/* A write names its target by a slot, so null's is lent to it. */
static void write_address(struct run *run, uint32_t slot, uint64_t offset, address target)
{
    struct manager *manager = run->manager;
    if (!manager->play_writes) {
        poke_reference(&run->arena, find_piece(run, slot, offset, false).start, target);
        return;
    }
    if (manager->layout && manager->layout->forwards)
        target = peek64(&run->arena, target + WORD_BYTES);
    struct pointer_write write[1 + LOOK_AHEAD] = {{.slot = slot, .offset = offset}};
    run->mutator.windows[0] += target;
    manager->play_writes(manager, write, write + 1, run->mutator.probes);
    run->mutator.windows[0] -= target;
}

void copy_pointers(struct run *run, uint32_t to, uint32_t from, const struct shape *shape)
{
    if (run->manager->copy_pointers) {
        run->manager->copy_pointers(run->manager, to, from);
        return;
    }
    if (is_real(run->options.type) && !run->checker)
        return; /* its objects are in another process, and only the checker looks here */
    const struct pointer_run *fields = run->mutator.runs + shape->first_run;
    for (const struct pointer_run *end = fields + shape->run_count; fields < end; fields++) {
        for (uint64_t offset = fields->start; offset < fields->end;
             offset += pointer_bytes(&run->arena)) {
            address target =
                peek_reference(&run->arena, find_piece(run, from, offset, false).start);
            if (target)
                write_address(run, to, offset, target);
        }
    }
}

void count_as_written(struct run *run, uint32_t slot, uint64_t offset, uint64_t end)
{
    struct machine *machine = &run->arena.machine;
    machine->payer = run->arena.program_payer;
    for (uint64_t bytes; offset < end; offset += bytes) {
        struct piece piece = find_piece(run, slot, offset, false);
        bytes = MIN(piece.bytes, end - offset);
        machine_use_pages(machine, piece.start, bytes);
    }
    machine->payer = run->arena.payer;
}
