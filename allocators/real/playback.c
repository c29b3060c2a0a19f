/* Each call plays the log as far as the library's return from that same call: its accesses go
 * through the machine, its instructions are charged, and its pages are given back. */
#include "allocators/real/playback.h"

#include "allocators/real/libraries.h"
#include "allocators/real/log.h"
#include "allocators/real/protocol.h"
#include "allocators/real/tenancy.h"
#include "support/fail.h"

#include <assert.h>

struct standing_object {
    address start;
    uint64_t bytes, usable_bytes;
};

struct playback {
    struct manager manager;
    const struct manager_type *type;
    struct library_log *log;
    struct tenancy tenancy;
    struct core_sample sample; /* as far as its counts have come */

    /* Of a collector. In a pause, the `kept` first objects are the survivors of those `judged`. */
    uint64_t heap_bytes, used_bytes_before;
    ARRAY(struct standing_object) standing;
    size_t judged, kept;
};

struct note {
    enum note_kind kind;
    uint64_t operands[MOST_OPERANDS];
};

INLINE void play_access(struct machine *machine, uint64_t word, uint64_t grain)
{
    address at = word / 2 * grain;
    if (machine_touch_armed(machine, at))
        return;
    if (word % 2 == 0 || machine->pages[at / PAGE_BYTES].touched)
        machine_touch_unarmed(machine, at);
    else
        machine_read_resident(machine, at, 1);
}

static struct note play_to_note(struct library_log *log, struct arena *arena)
{
    for (;; library_log_next_frame(log)) {
        const uint32_t *word = log->next;
        for (uint64_t grain = log->grain; word < log->end && *word < NOTE_FLAG; word++)
            play_access(&arena->machine, *word, grain);
        if (word == log->end)
            continue;
        struct note note = {(*word - NOTE_FLAG) >> NOTE_KIND_SHIFT};
        count_many(arena, MEASURED, *word++ & MOST_NOTED_INSTRUCTIONS);
        for (unsigned index = 0; index < operand_count(note.kind); index++, word += 2)
            note.operands[index] = word[0] | (uint64_t)word[1] << 32;
        log->next = word;
        return note;
    }
}

static void judge_objects(struct playback *playback, uint64_t marks)
{
    struct mutator *mutator = playback->manager.mutator;
    for (uint64_t bit = 1; bit && playback->judged < playback->standing.count; bit <<= 1) {
        struct standing_object object = playback->standing.items[playback->judged++];
        if (marks & bit) {
            playback->standing.items[playback->kept++] = object;
            mutator->traced_bytes += object.bytes;
        } else {
            tenancy_change(&playback->tenancy, object.start, object.usable_bytes, -1);
            note_reclaimed(mutator, object.bytes);
        }
    }
}

/* Being conservative, it never counts as complete. */
static void end_collection(struct playback *playback, uint64_t used_bytes)
{
    struct mutator *mutator = playback->manager.mutator;
    struct collection collection = {.kind = "full",
                                    .live_objects = playback->kept,
                                    .used_bytes = used_bytes,
                                    .heap_bytes = playback->heap_bytes,
                                    .used_bytes_before = playback->used_bytes_before};
    playback->standing.count = playback->kept;
    playback->judged = playback->kept = 0;
    mutator->resume(mutator, &collection);
}

static void play_call(struct arena *arena, enum call_effect effect, address start, uint64_t bytes)
{
    arena_call_system(arena);
    if (effect == MAPS_ANONYMOUS)
        huge_pages_map(&arena->machine.huge, start, bytes);
    else if (effect != CHANGES_MAPPINGS)
        huge_pages_advise(&arena->machine.huge, start, bytes, effect == ADVISES_HUGE_PAGES);
}

static struct note play_until(struct playback *playback, enum note_kind wanted)
{
    struct arena *arena = playback->manager.arena;
    struct mutator *mutator = playback->manager.mutator;
    for (;;) {
        struct note note = play_to_note(playback->log, arena);
        const uint64_t *operands = note.operands;
        if (note.kind == wanted)
            return note;
        switch (note.kind) {
        case NOTE_PAUSE:
            playback->used_bytes_before = operands[0];
            mutator->pause(mutator);
            break;
        case NOTE_MARKS:
            judge_objects(playback, operands[0]);
            break;
        case NOTE_RESUME:
            end_collection(playback, operands[0]);
            break;
        case NOTE_ACCESS:
            play_access(&arena->machine, operands[0], playback->log->grain);
            break;
        case NOTE_CODE:
            machine_add_code(&arena->machine, operands[0]);
            break;
        case NOTE_GROWN:
            mutator->grown_bytes = operands[0];
            break;
        case NOTE_GIVE_BACK:
            machine_give_back(&arena->machine, operands[0], operands[1]);
            break;
        case NOTE_SAMPLE:
            ((uint64_t *)&playback->sample)[operands[0] % SAMPLE_FIELDS] = operands[1];
            if (operands[0] == SAMPLE_FIELDS - 1)
                mutator->take_sample(mutator, &playback->sample);
            break;
        case NOTE_CALL:
            play_call(arena, operands[0], operands[1], operands[2]);
            break;
        case NOTE_MOVE:
            if (MAX(operands[0], operands[1]) + operands[2] <= arena->bytes)
                arena_move_pages(arena, operands[0], operands[1], operands[2]);
            break;
        default:
            g_assert(note.kind == NOTE_WORK); /* else the log is of other calls than these */
        }
    }
}

/* `old` is the object that this one replaces, or 0. */
static struct standing_object place(struct playback *playback, uint64_t bytes, address old)
{
    struct note note = play_until(playback, NOTE_PLACED);
    struct standing_object object = {note.operands[0], bytes, note.operands[1]};
    address limit = playback->log->address_limit;
    if (!object.start)
        arena_exhausted(playback->manager.arena);
    if (object.start > limit || MAX(bytes, object.usable_bytes) > limit - object.start)
        fail("%s placed an object at %#lx, which is not in memory that it mapped below 128 GB",
             playback->type->name, object.start);
    if (old)
        tenancy_change(&playback->tenancy, old, note.operands[2], -1);
    tenancy_change(&playback->tenancy, object.start, object.usable_bytes, 1);
    return object;
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    (void)identity;
    struct playback *playback = (struct playback *)manager;
    struct standing_object object = place(playback, shape->bytes, 0);
    if (playback->type->class->kind == ALLOCATOR)
        return object.start;
    array_push(playback->standing, object);

    /* The checker looks here for the nulls that the library wrote in its own process. */
    for (uint32_t index = 0; manager->arena->poisons && index < shape->run_count; index++) {
        const struct pointer_run *run = &manager->mutator->runs[shape->first_run + index];
        memset(manager->arena->memory + object.start + run->start, 0, run->end - run->start);
    }
    return object.start;
}

static void release(struct manager *manager, address object)
{
    struct playback *playback = (struct playback *)manager;
    tenancy_change(&playback->tenancy, object, play_until(playback, NOTE_RETURNED).operands[0], -1);
}

static address resize(struct manager *manager, address object, uint64_t bytes)
{
    return place((struct playback *)manager, bytes, object).start;
}

/* The other notices only change how later calls are made. */
static void take_notice(struct manager *manager, enum notice notice, uint64_t value)
{
    (void)value;
    if (notice == NOTICE_EXIT || notice == NOTICE_TRIM || notice == NOTICE_MALLOPT)
        play_until((struct playback *)manager, NOTE_RETURNED);
}

static bool take_census(const struct manager *manager, struct census *census)
{
    tenancy_census(&((const struct playback *)manager)->tenancy, census);
    return true;
}

static void collect(struct manager *manager)
{
    play_until((struct playback *)manager, NOTE_RETURNED);
}

/* libgc adds a byte, so that a pointer just past an object keeps it, and rounds to two words. */
static uint64_t least_room(struct manager *manager, const struct shape *shape)
{
    (void)manager;
    return align_up(shape->bytes + 1, 2 * WORD_BYTES);
}

static void destroy(struct manager *manager)
{
    struct playback *playback = (struct playback *)manager;
    tenancy_free(&playback->tenancy);
    array_free(playback->standing);
    g_free(playback);
}

/* What the library touches before `main` is in the footprint, but costs no time. */
static void play_start(struct playback *playback)
{
    struct arena *arena = playback->manager.arena;
    struct miss_counts unpaid = {0};
    arena->machine.payer = &unpaid;
    arena->machine.is_measuring = false;
    play_until(playback, NOTE_READY);
    machine_settle(&arena->machine);
    arena->machine.is_measuring = true;
    arena->machine.payer = arena->payer;
    arena->operations[OPERATION_MEASURED] = 0;
}

struct manager *create_playback(const struct manager_setup *setup)
{
    struct playback *playback = g_new0(struct playback, 1);
    bool collects = setup->type->class->kind == COLLECTOR;
    playback->type = setup->type;
    playback->heap_bytes = setup->heap_bytes;
    playback->manager =
        collects ? (struct manager){.least_room = least_room, .begin = collect}
                 : (struct manager){.free = release, .resize = resize, .notice = take_notice};
    playback->manager.arena = setup->arena;
    playback->manager.mutator = setup->mutator;
    playback->manager.allocate = allocate;
    playback->manager.take_census = take_census;
    playback->manager.destroy = destroy;

    playback->log = setup->prepared;
    assert(playback->log || (collects && !setup->heap_bytes)); /* then only for `least_room` */
    if (playback->log)
        arena_plan(setup->arena, playback->log->address_limit);
    arena_carve(setup->arena, 1);
    setup->arena->maps_as_it_goes = true;
    arena_open(setup->arena);
    playback->tenancy = tenancy_start(setup->arena, is_c_library(setup->type) ? WORD_BYTES : 0);
    if (playback->log)
        play_start(playback);
    return &playback->manager;
}
