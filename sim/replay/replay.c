/* The replay loop. The program's touches lag behind its allocations and pointer writes, and catch
 * up just before the manager touches anything, so they run in long loops and in the true order. */
#include "sim/interface/accesses.h"
#include "sim/replay/ranges.h"

struct position {
    const probe *played; /* the first probe that the machine has not seen */
    const struct pointer_write *write;
    const uint32_t *free;
    const struct tape_call *call;
    size_t call_step; /* the index of the step that `call` leads up to */
};

/* What a run does at each step, as constants, so that each kind of run gets a loop of its own. */
struct mode {
    bool touches, frees, writes, checks, walks;
    bool calls;     /* it reads the stream of calls */
    bool own_frees; /* and frees as those say, not before allocations */
};

INLINE void play_probes(struct run *run, struct position *position, const probe *end,
                        struct mode mode)
{
    const probe *at = position->played;
    if (!mode.touches)
        return;
    position->played = end;
    if (!mode.walks)
        play_plain_accesses(&run->arena, run->mutator.windows, at, end, run->options.address_mask);
    else if (at < end)
        run->manager->layout->play(run->manager, at, end);
}

/* For a manager with no barrier, so nothing here touches the machine. */
INLINE void play_plain_writes(struct run *run, const struct pointer_write *next,
                              const struct pointer_write *end, struct mode mode)
{
    uint64_t mask = SIMULATED ? UINT64_MAX : run->options.address_mask;
    for (; next < end; next++) {
        expect_writes(run->manager, next);
        struct write write = place_write(run->manager, next, NULL);
        if (!mode.frees || !next->forgotten) /* which may come after its object's free */
            poke_reference(&run->arena, write.field & mask, write.target);
    }
}

INLINE void play_writes(struct run *run, struct position *position, uint32_t count,
                        struct mode mode)
{
    struct manager *manager = run->manager;
    const struct pointer_write *write = position->write;
    if (!count)
        return;
    position->write += count;
    if (manager->play_writes)
        position->played = manager->play_writes(manager, write, position->write, position->played);
    else
        play_plain_writes(run, write, position->write, mode);
    for (; mode.checks && write < position->write; write++)
        if (!mode.frees || !write->forgotten)
            check_write(run->checker, write->slot, write->offset, write->target);
}

INLINE void free_object(struct run *run, address object, uint64_t bytes)
{
    if (SIMULATED)
        note_reclaimed(&run->mutator, bytes);
    run->manager->free(run->manager, object);
}

INLINE void object_dies(struct run *run, uint32_t slot, struct mode mode)
{
    if (mode.checks)
        check_death(run->checker, slot);
    if (!mode.frees)
        return;
    address object = payload_of(&run->mutator, slot);
    uint64_t bytes = SIMULATED ? shape_at(run, slot)->bytes : 0;
    if (unlikely(run->delay_bytes))
        delay_free(&run->delayed, (struct delayed_free){
                                      object, bytes, run->mutator.born.bytes + run->delay_bytes});
    else
        free_object(run, object, bytes);
}

/* Plays the calls that lead up to the present step, each after the probes and writes before it.
 * Returns how many of the step's writes it has played. */
INLINE uint32_t play_calls(struct run *run, struct position *position, struct mode mode)
{
    const probe *first = position->played;
    uint32_t written = 0;
    do {
        const struct tape_call *call = position->call++;
        bool is_free = call->kind == PROGRAM_FREE;
        if (is_free ? !mode.own_frees : !run->manager->notice)
            continue;
        if (mode.writes)
            play_writes(run, position, call->writes - written, mode);
        written = call->writes;
        play_probes(run, position, first + call->probes, mode);
        run_watch_footprint(run);
        if (is_free)
            object_dies(run, call->value, mode);
        else
            run->manager->notice(run->manager, call->kind, call->value);
    } while (!position->call->steps);
    position->call_step += position->call->steps;
    return written;
}

/* What comes just before an allocation. */
INLINE void play_deaths(struct run *run, struct position *position, struct mode mode)
{
    bool begins = unlikely(run->mutator.phase == BEGINNING);
    if (begins)
        run_stop_accounts(&run->mutator);
    else if (mode.touches)
        run_watch_footprint(run);
    for (uint32_t slot;
         (mode.frees || mode.checks) && !mode.own_frees && (slot = *position->free++);)
        object_dies(run, slot, mode);
    for (const struct delayed_free *due;
         mode.frees && (due = next_due_free(&run->delayed, run->mutator.born.bytes));)
        free_object(run, due->object, due->bytes);
    if (begins)
        run_make_starting_heap(run);
}

INLINE void note_owner(struct run *run, const union step *step, address object)
{
    const struct shape *shape = &run->mutator.shapes[step->shape];
    uint64_t bytes = run->manager->layout->locate(run->manager, object, shape, 0).bytes;
    uint64_t end = (uint64_t)step->slot * WINDOW_WORDS + divide_up(bytes, WORD_BYTES);
    struct owner owner = {step->slot, step->shape, MIN(end, UINT32_MAX)};
    for (uint32_t window = 0, count = windows_of(shape); window < count; window++)
        run->mutator.owners[step->slot + window] = owner;
}

/* The object's first `kept_bytes` are those of one that was resized. */
INLINE void note_birth(struct run *run, const union step *step, address object, uint64_t kept_bytes,
                       struct mode mode)
{
    const struct shape *shape = &run->mutator.shapes[step->shape];
    uint64_t bytes = shape->bytes;
    place_payload(&run->mutator, step->slot, object + run->manager->payload_offset, shape);
    if (mode.walks)
        note_owner(run, step, object);
    else if (SIMULATED && mode.frees)
        run->mutator.owners[step->slot].shape = step->shape;
    run->mutator.born.objects++;
    run->mutator.born.bytes += bytes;
    if (SIMULATED && mode.touches && unlikely(run->writes_at_birth))
        count_as_written(run, step->slot, kept_bytes, bytes);
    if (mode.checks)
        check_birth(run->checker, step->slot, step->shape);
}

INLINE void play_new(struct run *run, const union step *step, struct mode mode)
{
    address object = run->manager->allocate(run->manager, &run->mutator.shapes[step->shape],
                                            make_identity(step->slot, step->shape));
    note_birth(run, step, object, 0, mode);
}

/* Returns the object's address, or 0 if it has to be copied. */
static address try_to_resize(struct run *run, const union step *step)
{
    struct manager *manager = run->manager;
    const struct shape *shapes = run->mutator.shapes;
    struct reallocation old = step[1].reallocation;
    address object = reference_to(manager, old.slot);
    if (manager->resize)
        return manager->resize(manager, object, shapes[step->shape].bytes);
    bool stays = old.hands_over && manager->reshape &&
                 manager->reshape(manager, object, &shapes[old.shape], &shapes[step->shape],
                                  make_identity(step->slot, step->shape));
    return stays ? object : 0;
}

/* Unless the old object `hands_over` its pointers, they follow on the tape as writes. */
static void play_realloc(struct run *run, const union step *step, struct mode mode)
{
    const struct shape *shape = &run->mutator.shapes[step->shape];
    struct reallocation old = step[1].reallocation;
    bool old_dies = old.dies_under >> run_oracle(&run->options) & 1;
    bool may_resize = old_dies && !run->delay_bytes && !shape->zeroed && !shape->alignment;
    if (mode.checks && may_resize)
        check_contents(run->checker, old.slot);
    address object = may_resize ? try_to_resize(run, step) : 0;
    if (mode.checks && old.hands_over)
        check_bequest(run->checker, old.slot);
    if (object) {
        if (mode.checks)
            check_vacated(run->checker, old.slot);
        note_reclaimed(&run->mutator, old.bytes);
        note_birth(run, step, object, old.bytes, mode);
    } else {
        play_new(run, step, mode);
        play_copy(run, step->slot, old.slot, MIN(shape->bytes, old.bytes));
        if (old.hands_over && !mode.frees)
            copy_pointers(run, step->slot, old.slot, &run->mutator.shapes[old.shape]);
    }
    if (mode.checks && old.hands_over)
        check_inheritance(run->checker, step->slot);
    if (!object && old_dies)
        object_dies(run, old.slot, mode);
}

static OUT_OF_LINE void play_rare_step(struct run *run, const union step *step, struct mode mode)
{
    switch (step->kind) {
    case STEP_REALLOC:
        play_realloc(run, step, mode);
        break;
    case STEP_WORK:
        run->result.ledger.mutator_instructions += step[1].operands[0];
        break;
    case STEP_BEGIN:
        run_begin(run);
        break;
    default:
        play_range_step(run, step);
    }
}

INLINE void play_steps(struct run *run, struct mode mode)
{
    const struct tape_reader *reader = run->reader;
    struct position position = {tape_stream(reader, STREAM_PROBES),
                                tape_stream(reader, STREAM_WRITES),
                                tape_stream(reader, stream_of_frees(run_oracle(&run->options))),
                                tape_stream(reader, STREAM_CALLS)};
    const union step *first = tape_stream(reader, STREAM_STEPS);
    position.call_step = mode.calls ? position.call->steps : 0;
    for (const union step *step = first;;) {
        const probe *end = position.played + step->probes;
        bool has_calls = mode.calls && (size_t)(step - first) == position.call_step;
        uint32_t written = has_calls ? play_calls(run, &position, mode) : 0;
        if (mode.writes)
            play_writes(run, &position, step->writes - written, mode);
        play_probes(run, &position, end, mode);
        run->result.ledger.mutator_instructions += step->work;
        if (likely(step->kind <= STEP_REALLOC))
            play_deaths(run, &position, mode);
        if (likely(step->kind == STEP_NEW)) {
            play_new(run, step++, mode);
        } else if (step->kind != STEP_END) {
            play_rare_step(run, step, mode);
            step = step_after(step);
        } else {
            break;
        }
    }
    if (run->mutator.phase == BEGINNING && reader->blocks_read == run->tape->summary->blocks)
        play_deaths(run, &position, mode);
}

static bool needs_probes(const struct run_options *options)
{
    return !SIMULATED || options->machine;
}

static bool needs_notices(const struct run *run)
{
    const uint64_t *events = run->tape->summary->totals.events;
    return run->manager->notice &&
           (!run->manager->heeds_only_tuning || events[EVENT_TRIM] || events[EVENT_MALLOPT]);
}

static bool needs_calls(const struct run *run)
{
    return run_oracle(&run->options) == ORACLE_PROGRAM || needs_notices(run);
}

/* Its own function, so that setjmp does not hold back the compiler in the loops. */
static OUT_OF_LINE void play_block(struct run *run)
{
    bool touches = needs_probes(&run->options);
    bool frees = run->options.type->class->kind == ALLOCATOR;
    bool walks = run->manager->layout;
    bool calls = needs_calls(run);
    bool own_frees = run_oracle(&run->options) == ORACLE_PROGRAM;
    if (run->checker)
        play_steps(run, (struct mode){touches, frees, .writes = true, .checks = true, walks, calls,
                                      own_frees});
    else if (calls)
        play_steps(run, (struct mode){touches, .frees = true, .calls = true, own_frees});
    else if (walks)
        play_steps(run, (struct mode){touches, .writes = true, .walks = true});
    else if (frees)
        play_steps(run, (struct mode){touches, .frees = true});
    else if (touches)
        play_steps(run, (struct mode){.touches = true, .writes = true});
    else
        play_steps(run, (struct mode){.writes = true});
}

static void show_block_to_manager(struct run *run)
{
    struct mutator *mutator = &run->mutator;
    mutator->probes = tape_stream(run->reader, STREAM_PROBES);
    mutator->loaded = tape_stream(run->reader, STREAM_LOADED);
    mutator->sites = run->site_names ? tape_stream(run->reader, STREAM_SITES) : NULL;
    mutator->sites_clock = clock_of(mutator);
}

static void advance(struct run *run)
{
    show_block_to_manager(run);
    if (setjmp(run->arena.exhausted)) {
        run->result.fits = false;
        return;
    }
    run->result.seconds -= native_seconds();
    play_block(run);
    run->result.seconds += native_seconds();
}

static unsigned streams_for(const struct run *run)
{
    const struct run_options *options = &run->options;
    const struct layout *layout = run->manager->layout;
    bool collects = options->type->class->kind == COLLECTOR;
    return 1U << STREAM_STEPS | (unsigned)needs_probes(options) << STREAM_PROBES |
           (unsigned)(collects || options->checks) << STREAM_WRITES |
           (unsigned)collects << STREAM_HOLDS |
           (unsigned)(options->machine != NULL) << STREAM_TIMING |
           (unsigned)(needs_probes(options) && layout && layout->sees_loads) << STREAM_LOADED |
           (unsigned)options->type->class->asks_sites << STREAM_SITES |
           (unsigned)needs_calls(run) << STREAM_CALLS |
           (unsigned)run_follows_deaths(options) << stream_of_frees(run_oracle(options));
}

void replay_runs(const struct tape *tape, const struct run_options *options,
                 struct run_result *results, size_t count)
{
    struct tape_reader reader = tape_reader_open(tape, 0);
    struct run **runs = g_new(struct run *, count);
    for (size_t index = 0; index < count; index++) {
        g_assert(tape->grain == WORD_BYTES || !options[index].type->class->has_layout ||
                 !needs_probes(&options[index]));
        runs[index] = run_start(&reader, &options[index]);
        reader.wanted |= streams_for(runs[index]);
    }
    for (bool any_fits = true; any_fits && tape_reader_next(&reader);) {
        any_fits = false;
        for (size_t index = 0; index < count; index++) {
            if (runs[index]->result.fits)
                advance(runs[index]);
            any_fits |= runs[index]->result.fits;
        }
    }
    for (size_t index = 0; index < count; index++) {
        results[index] = run_finish(runs[index]);
        results[index].is_sampled = tape->summary->is_sampled;
    }
    tape_reader_close(&reader);
    g_free(runs);
}
