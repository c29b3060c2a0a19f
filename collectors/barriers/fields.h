/* The field barrier. It remembers each field outside the young spaces that is made to point into
 * them. They lie above all other objects, so its test is two comparisons. */
#ifndef COLLECTORS_BARRIERS_FIELDS_H
#define COLLECTORS_BARRIERS_FIELDS_H

#include "collectors/tracer.h"

struct field_buffer {
    address young; /* where the young spaces start */
    struct bump_range fields;
    uint64_t limit_bytes; /* when the buffer is this long, repeats are removed */
};

void field_buffer_start(struct collector *collector, void *state);
void field_buffer_clear(void *state);
void remove_repeats(struct field_buffer *buffer);

INLINE bool points_from_old_to_young(struct tracer tracer, void *state, struct write write)
{
    (void)tracer;
    address young = ((struct field_buffer *)state)->young;
    return write.object < young && write.target >= young;
}

INLINE void remember_field(struct tracer tracer, void *state, struct write write)
{
    struct field_buffer *buffer = state;
    invariant(write.object < write.field && write.field < write.target);
    count_one(tracer.arena, REMEMBER);
    if (unlikely(bump_used_bytes(&buffer->fields) >= buffer->limit_bytes))
        remove_repeats(buffer);
    push(tracer.arena, &buffer->fields, write.field);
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
                                                  .fast_path = count_barrier_test,
                                                  .applies = points_from_old_to_young,
                                                  .slow_path = remember_field,
                                                  .stays_in_registers = true,
                                                  .take_next = take_remembered_field,
                                                  .clear = field_buffer_clear};

#endif
