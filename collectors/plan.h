/* The code that is compiled anew for each plan: allocation, the trace loop and the barrier.
 *
 * A file that includes this header defines `plan`. That is a constant, so the compiler turns each
 * call through its spaces and its barrier into inline code, and drops what the plan does not use.
 */
#ifndef COLLECTORS_PLAN_H
#define COLLECTORS_PLAN_H

#include "collectors/write_loop.h"

INLINE struct space *space_at(struct collector *collector, unsigned index)
{
    return part_of(collector, plan.spaces[index].offset);
}

/* Allocates in the space with this index, which is a constant. */
INLINE address allocate_in(unsigned index, struct collector *collector, const struct shape *shape,
                           uint64_t identity)
{
    struct arena *arena = collector->manager.arena;
    struct space *space = space_at(collector, index);
    const struct space_kind *kind = plan.spaces[index].kind;
    uint64_t bytes = object_bytes(collector, shape);
    address object;
    if (unlikely(!kind->allocate || !kind->allocate(arena, space, bytes, &object)))
        return allocate_slowly(space, shape, identity);
    if (is_born_old(&plan, index))
        add_survivor(collector, shape, 1);
    return initialise(arena, object, bytes, shape, identity);
}

INLINE bool is_large(const struct collector *collector, const struct shape *shape)
{
    return unlikely(object_bytes(collector, shape) > collector->most_small_bytes);
}

/* The usual `allocate`: in the plan's `large` space or its `eden`. */
INLINE address allocate_by_size(struct manager *manager, const struct shape *shape,
                                uint64_t identity)
{
    struct collector *collector = (struct collector *)manager;
    return is_large(collector, shape) ? allocate_in(plan.large, collector, shape, identity)
                                      : allocate_in(plan.eden, collector, shape, identity);
}

/* Whether the object is a condemned one of the space with this index. */
INLINE bool is_condemned_in(unsigned index, struct tracer tracer, address object)
{
    return plan.spaces[index].kind && condemner_of(tracer, object) == index + 1;
}

INLINE struct kept keep_in(unsigned index, struct tracer tracer, address object)
{
    const struct space_entry *entry = &plan.spaces[index];
    invariant(is_condemned_in(index, tracer, object) && object % WORD_BYTES == 0);
    if (entry->kind->trace)
        return entry->kind->trace(tracer, space_at(tracer.collector, index), object);
    return plan.spaces[entry->survivors_to].kind->admit(
        tracer, space_at(tracer.collector, entry->survivors_to), object);
}

/* Marks or moves an object, which may be null, as its space says. The tests are written out because
 * the compiler unrolls loops too late to inline what they call. The young spaces, which a trace
 * meets most, come first. */
INLINE struct kept keep(struct tracer tracer, address object)
{
    static_assert(MAX_SPACES == 8, "each space has a test below");
    if (!condemner_of(tracer, object))
        return (struct kept){object};
    return is_condemned_in(7, tracer, object)   ? keep_in(7, tracer, object)
           : is_condemned_in(6, tracer, object) ? keep_in(6, tracer, object)
           : is_condemned_in(5, tracer, object) ? keep_in(5, tracer, object)
           : is_condemned_in(4, tracer, object) ? keep_in(4, tracer, object)
           : is_condemned_in(3, tracer, object) ? keep_in(3, tracer, object)
           : is_condemned_in(2, tracer, object) ? keep_in(2, tracer, object)
           : is_condemned_in(1, tracer, object) ? keep_in(1, tracer, object)
                                                : keep_in(0, tracer, object);
}

INLINE bool take_from_barrier(struct tracer tracer, address *field)
{
    if (!plan.barrier.kind || !plan.barrier.kind->take_next ||
        !plan.barrier.kind->take_next(tracer, barrier_state(tracer.collector), field))
        return false;
    note_remembered(tracer.collector);
    return true;
}

/* Traces from the program's roots, and then from what the barrier recorded. Draining after each
 * keeps the stack short, and keeps together what one of them leads to. */
INLINE void trace_with(struct tracer tracer, visitor *visit_root, visitor *visit)
{
    struct manager *manager = &tracer.collector->manager;
    const uint32_t *slots;
    size_t roots = manager->mutator->find_roots(manager->mutator, &slots);
    count_many(tracer.arena, ROOT, roots);
    for (const uint32_t *end = slots + roots;; drain(tracer, visit)) {
        address field = 0;
        if (slots < end)
            visit_root(tracer, reference_to(manager, *slots++));
        else if (!take_from_barrier(tracer, &field))
            return;
        else if (field)
            visit_field(tracer, field, visit);
    }
}

/* The visitor of a plain trace. */
INLINE address keep_alive(struct tracer tracer, address object)
{
    struct kept kept = keep(tracer, object);
    if (plan.barrier.kind && plan.barrier.kind->see_survivor && kept.is_first)
        plan.barrier.kind->see_survivor(tracer, kept.object);
    return kept.object;
}

/* Visits what only soft references hold, if the collection keeps that. */
INLINE void trace_soft_referents(struct tracer tracer, visitor *visit,
                                 void (*follow)(struct collector *collector))
{
    size_t cursor = 0;
    for (address referent;
         SIMULATED && (referent = next_soft_referent(tracer.collector, &cursor));) {
        visit(tracer, referent);
        follow(tracer.collector);
    }
}

static inline void follow_kept(struct collector *collector)
{
    drain(tracer_of(collector), keep_alive);
}

/* A plain trace, between a `prepare` and `finish_collection`. */
static OUT_OF_LINE __attribute__((unused)) void trace(struct collector *collector)
{
    trace_with(tracer_of(collector), keep_alive, keep_alive);
    trace_soft_referents(tracer_of(collector), keep_alive, follow_kept);
}

/* The usual `collect_all`. */
static inline void trace_all(struct collector *collector)
{
    prepare_all(collector);
    trace(collector);
    finish_collection(collector);
}

/* The usual `collect_young`. */
static inline void trace_young(struct collector *collector)
{
    prepare_young(collector);
    trace(collector);
    finish_collection(collector);
}

DEFINE_WRITE_LOOP(play_writes, tracer_of(collector))

static inline struct manager *create_from_plan(const struct manager_setup *setup)
{
    return collector_create(setup, &plan, plan.barrier.kind || plan.layout ? play_writes : NULL);
}

static inline const char *find_plan_conflict(struct choices choices)
{
    return plan_conflict(&plan, choices);
}

/* Defines and registers a class for the file's plan. OPTIONS is a list as sim/interface/options.h
 * describes, and what follows it is fields of the class: at least `.name` and `.summary`. */
#define DEFINE_COLLECTOR(identifier, OPTIONS, ...)                                                 \
    DEFINE_MANAGER(identifier, .kind = COLLECTOR, .create = create_from_plan,                      \
                   .options = OPTION_ARRAY(OPTIONS), .conflict = find_plan_conflict, __VA_ARGS__)

#endif
