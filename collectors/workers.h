/* A collector's threads. They take turns in the simulator, each on the caches of its own core.
 *
 * Each worker has a clock, which counts effort, and the one that is furthest behind goes next. It
 * follows its own gray objects, then starts a task, and then steals. So the shape of the graph
 * decides how many are busy: a list keeps one going. The machine says what all the work costs, and
 * the share of that which elapses is the furthest clock over the sum of the efforts. */
#ifndef COLLECTORS_WORKERS_H
#define COLLECTORS_WORKERS_H

#include "collectors/tracer.h"

/* Effort is the bytes that are scanned, and OBJECT_EFFORT for each object. */
enum { MOST_WORKERS = 256, OBJECT_EFFORT = 32 };

/* A larger object is scanned in slices. The rest of it goes back on the stack, with the number of
 * the next slice above its address. */
enum { SLICE_BYTES = 2048, SLICE_SHIFT = 43 };

struct job {
    /* Does one task, which may push gray objects, and returns its effort; or 0 if none is left. */
    uint64_t (*start_task)(struct collector *collector);

    /* Scans gray objects until none is left or it has spent `allowed`, and returns its effort. If
     * this is null, they wait for the crew's next job. */
    uint64_t (*follow)(struct collector *collector, uint64_t allowed);
};

struct worker {
    uint64_t clock;
    ARRAY(uint64_t) gray; /* between its turns; those below `stolen` are gone */
    size_t stolen;
};

struct crew {
    struct collector *collector;
    unsigned size;
    bool is_concurrent; /* it works beside the program, on the other cores if there are any */
    uint64_t chance;    /* if not 0, the state of the generator of random turns */
    struct worker workers[MOST_WORKERS];
};

struct progress {
    bool is_done;
    double seconds; /* for which the crew worked; 0 if the run keeps no time */
};

/* Works until the job is done, or a worker has spent `allowed`. The gray stack is empty before and
 * after. */
struct progress work_on(struct crew *crew, const struct job *job, uint64_t allowed);

/* For work in a pause that falls into so many independent and equal pieces. It comes between these
 * two calls, and runs on one core's caches. */
void start_divided_work(struct crew *crew);
void end_divided_work(struct crew *crew, uint64_t pieces);

/* Charges the waking of the crew for so many more tasks in a pause, whose work is counted elsewhere
 * or is too little to count. */
void wake_for_tasks(struct crew *crew, unsigned count);

/* Drops the gray objects of an unfinished job, and frees the crew's memory. It may work again. */
void dismiss(struct crew *crew);

unsigned core_count(const struct collector *collector);

/* Steps a generator whose state is not 0, and returns a number under the bound. */
static inline uint64_t next_random(uint64_t *state, uint64_t bound)
{
    *state *= UINT64_C(0xd1342543de82ef95);
    return (*state >> 32) % bound;
}

/* The body of a job's `follow`. */
INLINE uint64_t follow_gray(struct tracer tracer, uint64_t allowed, field_visitor *visit)
{
    struct collector *collector = tracer.collector;
    uint64_t effort = 0;
    while (effort < allowed && !is_empty(&collector->gray)) {
        uint64_t entry = pop(tracer.arena, &collector->gray);
        address object = entry % (UINT64_C(1) << SLICE_SHIFT);
        const struct shape *shape = shape_in(collector, load64(tracer.arena, object));
        uint64_t from = 0, bytes = shape->padded_bytes;
        if (unlikely(bytes > SLICE_BYTES)) {
            bytes = SLICE_BYTES * divide_up(bytes, (uint64_t)SLICE_BYTES << (63 - SLICE_SHIFT));
            from = (entry >> SLICE_SHIFT) * bytes;
            if (from + bytes < shape->padded_bytes)
                push(tracer.arena, &collector->gray, entry + (UINT64_C(1) << SLICE_SHIFT));
        }
        scan_part(tracer, shape, object + collector->manager.payload_offset, from, from + bytes,
                  visit);
        effort += OBJECT_EFFORT + bytes;
    }
    return effort;
}

/* The program's roots and the soft referents that are kept, as tasks for a job. */
struct root_tasks {
    const uint32_t *next, *end;
    size_t soft_cursor;
};

static inline struct root_tasks find_root_tasks(struct collector *collector)
{
    const uint32_t *slots;
    size_t count = collector->manager.mutator->find_roots(collector->manager.mutator, &slots);
    count_many(collector->manager.arena, ROOT, count);
    return (struct root_tasks){slots, slots + count};
}

/* Visits one more of them, and returns the effort; or 0 if none is left. */
INLINE uint64_t visit_next_root(struct tracer tracer, struct root_tasks *tasks, visitor *visit)
{
    address root = tasks->next < tasks->end
                       ? reference_to(&tracer.collector->manager, *tasks->next++)
                   : SIMULATED ? next_soft_referent(tracer.collector, &tasks->soft_cursor)
                               : 0;
    if (!root)
        return 0;
    visit(tracer, root);
    return OBJECT_EFFORT;
}

#endif
