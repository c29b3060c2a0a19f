#include "collectors/barriers/remembered.h"

#include <glib.h>
#include <stdlib.h>

enum { FIRST_LIMIT_BYTES = 1 << 20 };

static int ascending(const void *one, const void *other)
{
    return (*(const address *)one > *(const address *)other) -
           (*(const address *)one < *(const address *)other);
}

/* A runtime would collect when its buffer grows this long, but a replay can collect only at an
 * allocation, and a program may write for ever without one. Every entry is still paid for. */
static OUT_OF_LINE void remove_repeats(struct collector *collector)
{
    struct bump_range *buffer = &collector->remembered;
    address *fields = (address *)(collector->manager.arena->memory + buffer->region.base);
    size_t count = bump_used_bytes(buffer) / sizeof *fields;
    size_t kept = 1;
    qsort(fields, count, sizeof *fields, ascending);
    for (size_t index = 1; index < count; index++)
        if (fields[index] != fields[kept - 1])
            fields[kept++] = fields[index];
    bump_cut(buffer, buffer->region.base + kept * sizeof *fields);
    collector->remembered_limit = MAX(collector->remembered_limit, 2 * bump_used_bytes(buffer));
}

static void remember(struct manager *manager, address object, address field, address target)
{
    (void)object, (void)target;
    struct collector *collector = (struct collector *)manager;
    count_one(manager->arena, REMEMBER);
    if (unlikely(bump_used_bytes(&collector->remembered) >= collector->remembered_limit))
        remove_repeats(collector);
    push(manager->arena, &collector->remembered, field);
}

void log_object(struct manager *manager, address object, address field, address target)
{
    (void)field, (void)target;
    count_one(manager->arena, LOG);
    store64(manager->arena, object, load64(manager->arena, object) - WATCHED);
    push(manager->arena, &((struct collector *)manager)->logged, object);
}

void remembered_start(struct collector *collector)
{
    struct manager *manager = &collector->manager;
    if (collector->plan->parts & REMEMBERS_FIELDS) {
        bump_start(&collector->remembered, &collector->pool, REGION_METADATA, 4);
        manager->write = remember;
        manager->barrier_objects_below = manager->barrier_targets_from =
            collector->nursery.region.base;
    }
    if (collector->plan->parts & LOGS_OBJECTS) {
        bump_start(&collector->logged, &collector->pool, REGION_BUFFER, 1);
        manager->write = log_object;
        manager->watches_headers = true;
    }
}

void remembered_clear(struct collector *collector)
{
    bump_clear(&collector->remembered);
    bump_clear(&collector->logged);
    collector->remembered_limit = FIRST_LIMIT_BYTES;
}
