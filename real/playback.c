/* Each call plays the log as far as the library's return from that same call: its accesses go
 * through the machine, its instructions are charged, and its pages are given back. */
#include "real/playback.h"

#include "real/log.h"
#include "real/protocol.h"
#include "support/fail.h"

struct playback {
    struct manager manager;
    const struct manager_type *type;
    bool has_log;
    struct library_log log;
};

struct note {
    enum note_kind kind;
    uint64_t operands[MOST_OPERANDS];
};

static struct note play_to_note(struct library_log *log, struct arena *arena)
{
    for (;; library_log_next_frame(log)) {
        const uint32_t *word = log->next;
        for (uint64_t grain = log->grain; word < log->end && *word < NOTE_FLAG; word++)
            touch(arena, *word * grain);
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

/* Returns the note's first operand. */
static uint64_t play_until(struct playback *playback, enum note_kind wanted)
{
    struct arena *arena = playback->manager.arena;
    struct mutator *mutator = playback->manager.mutator;
    for (;;) {
        struct note note = play_to_note(&playback->log, arena);
        const uint64_t *operands = note.operands;
        if (note.kind == wanted)
            return operands[0];
        switch (note.kind) {
        case NOTE_PAUSE:
            mutator->pause(mutator);
            break;
        case NOTE_RESUME: /* being conservative, it may have left garbage */
            mutator->resume(mutator, &(struct collection){.kind = "full",
                                                          .live_objects = operands[0],
                                                          .used_bytes = operands[1]});
            break;
        case NOTE_ACCESS:
            touch(arena, operands[0]);
            break;
        case NOTE_GIVE_BACK:
            arena_give_back(arena, operands[0], operands[1]);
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

static address place(struct playback *playback, uint64_t bytes)
{
    address object = play_until(playback, NOTE_PLACED);
    if (!object)
        arena_exhausted(playback->manager.arena);
    if (object > playback->log.address_limit || bytes > playback->log.address_limit - object)
        fail("%s placed an object at %#lx, which is not in memory that it mapped below 128 GB",
             playback->type->name, object);
    return object;
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    (void)identity;
    struct playback *playback = (struct playback *)manager;
    address object = place(playback, shape->bytes);
    if (playback->type->kind == COLLECTOR && manager->arena->poisons) {
        /* The checker looks here for the nulls that the library wrote in its own process. */
        const struct pointer_run *runs = manager->mutator->runs + shape->first_run;
        for (const struct pointer_run *run = runs; run < runs + shape->run_count; run++)
            memset(manager->arena->memory + object + run->start, 0, run->end - run->start);
    }
    return object;
}

static void release(struct manager *manager, address object)
{
    (void)object;
    play_until((struct playback *)manager, NOTE_RETURNED);
}

static address resize(struct manager *manager, address object, uint64_t bytes)
{
    (void)object;
    return place((struct playback *)manager, bytes);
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
    if (playback->has_log)
        library_log_close(&playback->log);
    g_free(playback);
}

/* What the library touches before `main` is in the footprint, but costs no time. */
static void play_start(struct playback *playback)
{
    struct arena *arena = playback->manager.arena;
    struct miss_counts unpaid = {0};
    arena->machine.payer = &unpaid;
    play_until(playback, NOTE_READY);
    arena->machine.payer = arena->payer;
    arena->operations[OPERATION_MEASURED] = 0;
    machine_forget_faults(&arena->machine);
}

struct manager *create_playback(const struct manager_setup *setup)
{
    struct playback *playback = g_new0(struct playback, 1);
    bool collects = setup->type->kind == COLLECTOR;
    playback->type = setup->type;
    playback->manager = collects ? (struct manager){.least_room = least_room, .begin = collect}
                                 : (struct manager){.free = release, .resize = resize};
    playback->manager.arena = setup->arena;
    playback->manager.mutator = setup->mutator;
    playback->manager.allocate = allocate;
    playback->manager.destroy = destroy;

    playback->has_log = !collects || setup->heap_bytes; /* else only `least_room` is wanted */
    if (playback->has_log) {
        library_log_open(&playback->log, setup);
        arena_plan(setup->arena, playback->log.address_limit);
    }
    arena_carve(setup->arena, 1);
    arena_open(setup->arena);
    if (playback->has_log)
        play_start(playback);
    return &playback->manager;
}
