/* The field barrier. It remembers each field outside the young spaces that is made to point into
 * them. They lie above all other objects, so its test is two comparisons. */
#ifndef COLLECTORS_BARRIERS_FIELDS_H
#define COLLECTORS_BARRIERS_FIELDS_H

#include "collectors/tracer.h"

struct field_buffer {
    struct bump_range fields;
    uint64_t limit_bytes; /* when the buffer is this long, repeats are removed */
};

void field_buffer_start(struct collector *collector, void *state);
void field_buffer_clear(void *state);
void remove_repeats(struct field_buffer *buffer);

INLINE void remember_field(struct tracer tracer, void *state, address object, address field,
                           address target)
{
    struct field_buffer *buffer = state;
    invariant(object < field && field < target);
    count_one(tracer.arena, REMEMBER);
    if (unlikely(bump_used_bytes(&buffer->fields) >= buffer->limit_bytes))
        remove_repeats(buffer);
    push(tracer.arena, &buffer->fields, field);
}

INLINE bool take_remembered_field(struct tracer tracer, void *state, address *field)
{
    struct field_buffer *buffer = state;
    if (is_empty(&buffer->fields))
        return false;
    *field = pop(tracer.arena, &buffer->fields);
    return true;
}

static const struct barrier_kind field_barrier = {.start = field_buffer_start,
                                                  .write = remember_field,
                                                  .take_next = take_remembered_field,
                                                  .clear = field_buffer_clear};

#endif
