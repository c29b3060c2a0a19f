/* The calls are found by replaying the tape against a scribe, a manager that only writes down what
 * it is asked. So they are those of the replay proper, in its order. An object's address here is
 * its number, in words. */
#include "allocators/real/script.h"

#include "allocators/real/protocol.h"
#include "sim/interface/accesses.h"
#include "support/fail.h"
#include "support/number_map.h"

#include <assert.h>
#include <sys/socket.h>

enum { MAIN_THREAD = 0, BUFFERED_CALLS = 4096 };

struct scribe {
    struct manager manager;
    bool scans_all; /* libgc is to scan even the objects that have no pointer fields */
    const struct tape *tape;
    struct number_map threads; /* from the trace's number for a thread to the caller's, plus 1 */
    uint64_t program_thread;
    double instructions_a_nanosecond;
    uint64_t worked_nanoseconds, waited_nanoseconds;
    uint32_t caller_thread, started_threads, live_threads; /* the counts leave out the main one */
    uint32_t highest_number;
    ARRAY(uint32_t) spare_numbers; /* an allocator's; a collector's numbers are the slots */
    ARRAY(uint32_t) shapes;        /* by slot, for a collector */
    ARRAY(uint32_t *) targets;     /* likewise: by field, if a realloc may have to copy them */
    unsigned field_shift;
    int socket;
    size_t count;
    struct call calls[BUFFERED_CALLS];
};

static bool send_calls(struct scribe *scribe)
{
    size_t bytes = scribe->count * sizeof *scribe->calls;
    scribe->count = 0;
    for (size_t done = 0; done < bytes;) {
        ssize_t sent =
            send(scribe->socket, (char *)scribe->calls + done, bytes - done, MSG_NOSIGNAL);
        if (sent < 0)
            return false;
        done += sent;
    }
    return true;
}

static inline void add_call(struct scribe *scribe, struct call call)
{
    scribe->calls[scribe->count++] = call;
    if (scribe->count == BUFFERED_CALLS && !send_calls(scribe))
        arena_exhausted(scribe->manager.arena);
}

/* Has the caller go on in the thread that the program is in. A thread is started only here, so one
 * that never calls the library costs nothing. */
static void follow_thread(struct scribe *scribe)
{
    if (!number_map_get(&scribe->threads, scribe->program_thread)) {
        if (++scribe->live_threads > MOST_LIVE_THREADS)
            fail("%s: the limit for a real library is %d threads at a time", scribe->tape->name,
                 MOST_LIVE_THREADS);
        number_map_set(&scribe->threads, scribe->program_thread, ++scribe->started_threads + 1);
    }
    uint32_t thread = number_map_get(&scribe->threads, scribe->program_thread) - 1;
    if (thread != scribe->caller_thread)
        add_call(scribe, (struct call){.kind = CALL_SWITCH, .object = thread});
    scribe->caller_thread = thread;
}

static address call_library(struct scribe *scribe, struct call call)
{
    follow_thread(scribe);
    add_call(scribe, call);
    return (address)call.object * WORD_BYTES;
}

/* The caller's main thread lasts, and takes over from each that ends. */
static void end_thread(struct scribe *scribe)
{
    if (number_map_get(&scribe->threads, scribe->program_thread) > MAIN_THREAD + 1) {
        follow_thread(scribe);
        add_call(scribe, (struct call){.kind = CALL_SWITCH, .object = MAIN_THREAD, .other = true});
        scribe->caller_thread = MAIN_THREAD;
        scribe->live_threads--;
    }
    number_map_remove(&scribe->threads, scribe->program_thread);
    add_call(scribe, (struct call){.kind = CALL_SETTLE});
}

/* They stay in the caller, waiting for a turn that never comes, and keep what they had cached. */
static void abandon_other_threads(struct scribe *scribe)
{
    uint32_t survivor = number_map_get(&scribe->threads, scribe->program_thread);
    number_map_free(&scribe->threads);
    scribe->threads = (struct number_map){0};
    if (survivor)
        number_map_set(&scribe->threads, scribe->program_thread, survivor);
}

static void set_clock(struct scribe *scribe)
{
    add_call(scribe,
             (struct call){.kind = CALL_CLOCK,
                           .value = scribe->worked_nanoseconds + scribe->waited_nanoseconds});
}

static void take_notice(struct manager *manager, enum notice notice, uint64_t value)
{
    struct scribe *scribe = (struct scribe *)manager;
    switch (notice) {
    case NOTICE_WORKED:
        scribe->worked_nanoseconds =
            (uint64_t)fmin((double)value / scribe->instructions_a_nanosecond, 0x1p62);
        set_clock(scribe);
        break;
    case NOTICE_WAITED:
        scribe->waited_nanoseconds = value;
        set_clock(scribe);
        break;
    case NOTICE_THREAD:
        scribe->program_thread = value;
        break;
    case NOTICE_EXIT:
        end_thread(scribe);
        break;
    case NOTICE_FORK:
        abandon_other_threads(scribe);
        break;
    case NOTICE_TRIM:
        call_library(scribe, (struct call){.kind = CALL_TRIM, .value = value});
        break;
    default:
        assert(notice == NOTICE_MALLOPT);
        call_library(scribe,
                     (struct call){.kind = CALL_MALLOPT, .object = value >> 32, .other = value});
    }
}

/* Nothing asks for 0 bytes, for which a library may return null, or free the object. */
static struct call allocation_of(const struct shape *shape, uint32_t number)
{
    return (struct call){.kind = CALL_ALLOCATE,
                         .object = number,
                         .amount = MAX(shape->bytes, 1),
                         .other = shape->alignment,
                         .zeroed = !!shape->zeroed};
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    (void)identity;
    struct scribe *scribe = (struct scribe *)manager;
    uint32_t number = scribe->spare_numbers.count
                          ? scribe->spare_numbers.items[--scribe->spare_numbers.count]
                          : ++scribe->highest_number;
    return call_library(scribe, allocation_of(shape, number));
}

static void release(struct manager *manager, address object)
{
    struct scribe *scribe = (struct scribe *)manager;
    array_push(scribe->spare_numbers, object / WORD_BYTES);
    call_library(scribe, (struct call){.kind = CALL_FREE, .object = object / WORD_BYTES});
}

static address resize(struct manager *manager, address object, uint64_t bytes)
{
    return call_library(
        (struct scribe *)manager,
        (struct call){.kind = CALL_RESIZE, .object = object / WORD_BYTES, .amount = MAX(bytes, 1)});
}

static void update_roots(struct scribe *scribe)
{
    struct mutator *mutator = scribe->manager.mutator;
    for (uint32_t slot; (slot = mutator->next_held(mutator));)
        add_call(scribe, (struct call){.kind = CALL_HOLD, .object = slot});
    for (uint32_t slot; (slot = mutator->next_let_go(mutator));)
        add_call(scribe, (struct call){.kind = CALL_LET_GO, .object = slot});
}

/* libgc knows no 4-byte pointers, so an object grows by four bytes for each, and has them in its
 * first words. Returns the bytes that the pointers before an offset add. */
static uint64_t widening(const struct scribe *scribe, const struct shape *shape, uint64_t offset)
{
    const struct pointer_run *runs = scribe->tape->runs + shape->first_run;
    uint64_t bytes = 0;
    for (uint32_t index = 0; index < shape->run_count && runs[index].start < offset; index++)
        bytes += MIN(runs[index].end, offset) - runs[index].start;
    return bytes;
}

static bool widens(const struct scribe *scribe)
{
    return pointer_bytes(scribe->manager.arena) < WORD_BYTES;
}

/* Null if the object needs none. */
static uint32_t *make_targets(const struct scribe *scribe, const struct shape *shape)
{
    if (shape->bytes <= LARGEST_COPIED_BYTES || !shape->run_count ||
        !scribe->tape->summary->totals.events[EVENT_REALLOC])
        return NULL;
    uint64_t end = scribe->tape->runs[shape->first_run + shape->run_count - 1].end;
    return g_new0(uint32_t, end >> scribe->field_shift);
}

static address allocate_collected(struct manager *manager, const struct shape *shape,
                                  uint64_t identity)
{
    struct scribe *scribe = (struct scribe *)manager;
    update_roots(scribe);
    struct call call = allocation_of(shape, header_slot(identity));
    call.amount += widens(scribe) ? widening(scribe, shape, shape->bytes) : 0;
    call.scanned = shape->run_count || scribe->scans_all;
    scribe->shapes.items[call.object] = header_shape(identity);
    g_free(scribe->targets.items[call.object]);
    scribe->targets.items[call.object] = make_targets(scribe, shape);
    return call_library(scribe, call);
}

static inline void add_link(struct scribe *scribe, uint32_t slot, uint64_t offset, uint32_t target)
{
    struct call call = {.kind = CALL_LINK, .object = slot, .amount = offset, .other = target};
    if (scribe->targets.items[slot])
        scribe->targets.items[slot][offset >> scribe->field_shift] = target;
    if (widens(scribe))
        call.amount = 2 * widening(scribe, &scribe->tape->shapes[scribe->shapes.items[call.object]],
                                   call.amount);
    add_call(scribe, call);
}

/* The script is made with no machine, so there are no accesses to keep in order. */
static const probe *play_writes(struct manager *manager, const struct pointer_write *write,
                                const struct pointer_write *end, const probe *played)
{
    for (; write < end; write++) /* an object's number is its slot */
        add_link((struct scribe *)manager, write->slot, write->offset, write->target);
    return played;
}

static void copy_pointers(struct manager *manager, uint32_t to, uint32_t from)
{
    struct scribe *scribe = (struct scribe *)manager;
    const struct shape *shape = &scribe->tape->shapes[scribe->shapes.items[from]];
    const struct pointer_run *run = scribe->tape->runs + shape->first_run;
    for (const struct pointer_run *end = run + shape->run_count; run < end; run++) {
        for (uint64_t offset = run->start; offset < run->end;
             offset += pointer_bytes(manager->arena)) {
            uint32_t target = scribe->targets.items[from][offset >> scribe->field_shift];
            if (target)
                add_link(scribe, to, offset, target);
        }
    }
}

static void collect(struct manager *manager)
{
    update_roots((struct scribe *)manager);
    add_call((struct scribe *)manager, (struct call){.kind = CALL_COLLECT});
}

static void forget_pointers(struct manager *manager)
{
    struct scribe *scribe = (struct scribe *)manager;
    for (size_t slot = 0; slot < scribe->targets.count; slot++)
        g_free(scribe->targets.items[slot]);
    array_free(scribe->targets);
}

static struct manager *create(const struct manager_setup *setup)
{
    struct scribe *scribe = setup->prepared;
    const struct tape_summary *summary = scribe->tape->summary;
    if (setup->type->class->kind == ALLOCATOR) {
        scribe->manager = (struct manager){
            .allocate = allocate, .free = release, .resize = resize, .notice = take_notice};
    } else {
        scribe->manager = (struct manager){.allocate = allocate_collected,
                                           .play_writes = play_writes,
                                           .copy_pointers = copy_pointers,
                                           .begin = collect};
        array_reserve(scribe->shapes, summary->slots);
        array_reserve(scribe->targets, summary->slots);
        scribe->targets.count = summary->slots;
    }
    scribe->manager.arena = setup->arena;
    scribe->manager.mutator = setup->mutator;
    scribe->manager.destroy = forget_pointers;

    /* The replay writes pointers into the objects, which overlap here to no harm. */
    const struct placement *reach = &summary->placements.by_oracle[ORACLE_REACH];
    arena_plan(setup->arena, (summary->totals.objects + summary->slots) * WORD_BYTES +
                                 MAX(reach->peak_bytes, reach->peak_before_begin));
    arena_carve(setup->arena, 1);
    arena_open(setup->arena);
    return &scribe->manager;
}

void send_script(const struct tape *tape, const struct run_options *run, int socket)
{
    struct scribe *scribe = g_new0(struct scribe, 1);
    struct manager_class class = *run->type->class;
    struct manager_type type = *run->type;
    class.create = create;
    type.class = &class;
    scribe->scans_all = option_value(choices_of(&type), "scans", false);
    scribe->tape = tape;
    scribe->field_shift = __builtin_ctzll(tape->summary->totals.pointer_bytes);
    scribe->socket = socket;
    scribe->instructions_a_nanosecond = program_speed(run);
    number_map_set(&scribe->threads, 0, MAIN_THREAD + 1);

    struct run_options options = {.type = &type, .oracle = run->oracle, .prepared = scribe};
    struct run_result result;
    replay_runs(tape, &options, &result, 1);
    scribe->calls[scribe->count++] = (struct call){.kind = CALL_END};
    send_calls(scribe);

    number_map_free(&scribe->threads);
    array_free(scribe->spare_numbers);
    array_free(scribe->shapes);
    g_free(scribe);
}
