/* The loop over the program's pointer writes, which is compiled for each plan with its barrier
 * inline. collectors/plan.h includes it, and says what `plan` is. */
#ifndef COLLECTORS_WRITE_LOOP_H
#define COLLECTORS_WRITE_LOOP_H

#include "collectors/tracer.h"

static const struct plan plan;

/* The barrier's slow path as a function of its own, as a runtime has it. */
typedef void slow_path(struct collector *collector, address object, address field, address target);

INLINE void *barrier_state(struct collector *collector)
{
    return part_of(collector, plan.barrier.offset);
}

INLINE void make_accesses(struct manager *manager, const probe *at, const probe *end)
{
    if (SIMULATED && !manager->arena->spec)
        return; /* the run has no machine, and leaves out all accesses */
    if (!plan.layout)
        play_plain_accesses(manager->arena, manager->mutator->windows, at, end, UINT64_MAX);
    else if (at < end)
        manager->layout->play(manager, at, end);
}

static OUT_OF_LINE REPLAY_LOOP __attribute__((unused)) void
make_accesses_seldom(struct manager *manager, const probe *at, const probe *end)
{
    make_accesses(manager, at, end);
}

/* The program's accesses that precede a write: those from `played` to `due` are yet to be made. */
struct backlog {
    const probe *played, *due;
};

BOOKKEEPING void catch_up(struct manager *manager, struct backlog *backlog)
{
    if (plan.barrier.kind->stays_in_registers && !plan.layout)
        make_accesses_seldom(manager, backlog->played, backlog->due);
    else
        make_accesses(manager, backlog->played, backlog->due);
    backlog->played = backlog->due;
}

INLINE bool takes_slow_path(struct tracer tracer, struct write write)
{
    const struct barrier_kind *kind = plan.barrier.kind;
    return kind->slow_path &&
           (!kind->applies ||
            unlikely(kind->applies(tracer, barrier_state(tracer.collector), write)));
}

PRICED void run_barrier(struct tracer tracer, struct write write, slow_path *slow,
                        struct backlog *backlog)
{
    if (plan.barrier.kind->fast_path)
        plan.barrier.kind->fast_path(tracer, barrier_state(tracer.collector), write);
    if (!takes_slow_path(tracer, write))
        return;
    if (plan.barrier.kind->stays_in_registers)
        catch_up(&tracer.collector->manager, backlog);
    slow(tracer.collector, write.object, write.field, write.target);
}

/* A trace's `forget` erases a pointer at no cost, but a barrier that counts has to hear of it. */
INLINE void forget(struct tracer tracer, struct write write, slow_path *slow,
                   struct backlog *backlog)
{
    struct manager *manager = &tracer.collector->manager;
    if (!takes_slow_path(tracer, write))
        return;
    if (plan.barrier.kind->stays_in_registers)
        catch_up(manager, backlog);
    manager->mutator->stop_accounts(manager->mutator);
    slow(tracer.collector, write.object, write.field, 0);
    manager->mutator->resume_accounts(manager->mutator);
}

/* A compiler would have these in registers, so finding them is no part of the barrier's price. */
INLINE struct write given_write(struct write write)
{
    return (struct write){given(write.object), given(write.field), given(write.target)};
}

INLINE const probe *play_writes_with(struct manager *manager, const struct pointer_write *next,
                                     const struct pointer_write *end, const probe *played,
                                     slow_path *slow)
{
    struct tracer tracer = tracer_of((struct collector *)manager);
    struct backlog backlog = {played, played};
    do {
        expect_writes(manager, next);
        struct write write =
            given_write(place_write(manager, next, plan.layout ? plan.layout->locate : NULL));
        backlog.due += next->probes;
        if (plan.barrier.kind && !plan.barrier.kind->stays_in_registers)
            catch_up(manager, &backlog);
        if (plan.barrier.kind && likely(!next->forgotten))
            run_barrier(tracer, write, slow, &backlog);
        else if (plan.barrier.kind)
            forget(tracer, write, slow, &backlog);
        poke_reference(tracer.arena, write.field, write.target);
    } while (++next < end);
    return backlog.played;
}

INLINE void run_slow_path(struct tracer tracer, struct write write)
{
    if (plan.barrier.kind && plan.barrier.kind->slow_path)
        plan.barrier.kind->slow_path(tracer, barrier_state(tracer.collector), write);
}

/* Defines a write_player with this name. The slow path's tracer is `tracer`, an expression that may
 * use `collector`. */
#define DEFINE_WRITE_LOOP(name, tracer)                                                            \
    static OUT_OF_LINE void name##_slowly(struct collector *collector, address object,             \
                                          address field, address target)                           \
    {                                                                                              \
        run_slow_path(tracer, (struct write){object, field, target});                              \
    }                                                                                              \
    static inline REPLAY_LOOP const probe *name(                                                   \
        struct manager *manager, const struct pointer_write *write,                                \
        const struct pointer_write *end, const probe *played)                                      \
    {                                                                                              \
        return play_writes_with(manager, write, end, played, name##_slowly);                       \
    }

#endif
