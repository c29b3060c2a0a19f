/* The program's side of a counting collector: allocation, the write barriers, and its set-up. */
#include "collectors/counter.h"

#include "collectors/barriers/remembered.h"

static address allocate_counted(struct manager *manager, const struct shape *shape,
                                uint64_t identity)
{
    struct counter *counter = (struct counter *)manager;
    struct collector *collector = &counter->collector;
    struct tracer tracer = tracer_of(collector);
    if (counter->timing == IMMEDIATE)
        settle_at_once(counter);
    address object = allocate_in_cells(manager, shape, identity);
    count_one(tracer.arena, COUNT_BIRTH);
    add_survivor(collector, shape, 1);
    if (likely(object_bytes(collector, shape) <= MAX_SMALL_BYTES))
        cell_mark(tracer.arena, &collector->cells, object);
    else
        large_mark(&collector->large, object);
    if (!counter->count_mask)
        store64(tracer.arena, object + WORD_BYTES, 0);

    uint64_t header = identity | (counter->born_clean ? 0 : COUNTED);
    if (counter->timing != COALESCING) {
        store64(tracer.arena, object, doom(tracer, object, header));
        return object;
    }
    /* The count of one, which the first collection takes back, finds it if it dies young. */
    count_up(tracer, enqueue(tracer, &counter->born, object), header);
    if (!counter->born_clean)
        push(tracer.arena, &collector->logged, object);
    if (tallies(counter))
        tally_birth(&counter->tally, object, shape->bytes);
    return object;
}

static void count_write(struct manager *manager, address object, address field, address target)
{
    (void)object;
    struct tracer tracer = tracer_of((struct collector *)manager);
    count_one(tracer.arena, COUNT_BARRIER);
    increment(tracer, target);
    decrement(tracer, load_reference(tracer.arena, field));
}

INLINE address enqueue_overwritten(struct tracer tracer, address object)
{
    return object ? enqueue(tracer, &counter_of(tracer)->overwritten, object) : object;
}

static void log_with_snapshot(struct manager *manager, address object, address field,
                              address target)
{
    log_object(manager, object, field, target);
    scan(tracer_of((struct collector *)manager), object, load64(manager->arena, object),
         enqueue_overwritten);
}

static uint64_t count_of(const struct manager *manager, address object)
{
    const struct counter *counter = (const struct counter *)manager;
    const raw64 *words = (const raw64 *)(manager->arena->memory + object);
    uint64_t count = (words[0] & counter->count_mask) / COUNT_UNIT;
    if (!counter->count_mask)
        return words[1];
    if (~words[0] & counter->count_mask)
        return count;
    return counter->overflow == OVERFLOW_TABLE ? count + overflow_peek(&counter->table, object)
                                               : UINT64_MAX;
}

static void destroy(struct manager *manager)
{
    tally_free(&((struct counter *)manager)->tally);
    collector_destroy(manager);
}

static void complete_plan(struct counter *counter, bool has_statistics)
{
    struct plan *plan = &counter->plan;
    plan->parts |= STICKY_MARKS | (counter->timing == COALESCING ? LOGS_OBJECTS : 0);
    plan->buffers_births = !counter->born_dead && counter->timing != IMMEDIATE;
    plan->allocate = counter->born_dead ? plan->allocate : allocate_counted;
    plan_counting(counter, has_statistics);
}

struct manager *counter_open(struct counter *counter, const struct manager_setup *setup)
{
    struct manager *manager = &counter->collector.manager;
    complete_plan(counter, setup->statistics);
    collector_start(&counter->collector, setup, &counter->plan);
    manager->payload_offset += counter->count_mask ? 0 : WORD_BYTES;
    manager->write = counter->timing == COALESCING ? log_with_snapshot : count_write;
    manager->barrier_objects_below = UINT64_MAX;
    manager->count_of = count_of;
    manager->destroy = destroy;

    struct bump_range *buffers[] = {&counter->born, &counter->doomed, &counter->candidates,
                                    &counter->root_buffers[0], &counter->root_buffers[1]};
    for (size_t index = 0; index < G_N_ELEMENTS(buffers); index++)
        bump_start(buffers[index], &counter->collector.pool, REGION_BUFFER, 1);
    bump_start(&counter->overwritten, &counter->collector.pool, REGION_BUFFER, 2);
    region_start(&counter->table.region, &counter->collector.pool, REGION_BUFFER, 8);
    counter->roots = &counter->root_buffers[0];
    tally_start(&counter->tally, setup->statistics, setup->arena);
    return collector_open(&counter->collector);
}
