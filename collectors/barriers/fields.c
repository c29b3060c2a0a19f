#include "collectors/barriers/fields.h"

#include "support/keyed_list.h"

enum { FIRST_LIMIT_BYTES = 1 << 20 };

/* A runtime would collect when its buffer grows this long, but a replay can collect only at an
 * allocation, and a program may write for ever without one. Every entry is still paid for. */
void remove_repeats(struct field_buffer *buffer)
{
    struct bump_range *range = &buffer->fields;
    address *fields = (address *)(range->region.pool->arena->memory + range->region.base);
    size_t count = bump_used_bytes(range) / sizeof *fields;
    size_t kept = 1;
    sort_numbers(fields, count);
    for (size_t index = 1; index < count; index++)
        if (fields[index] != fields[kept - 1])
            fields[kept++] = fields[index];
    bump_cut(range, range->region.base + kept * sizeof *fields);
    buffer->limit_bytes = MAX(buffer->limit_bytes, 2 * bump_used_bytes(range));
}

void field_buffer_start(struct collector *collector, void *state)
{
    struct field_buffer *buffer = state;
    bump_start(&buffer->fields, &collector->pool, REGION_METADATA, 4);
    for (unsigned index = collector->space_count; index--;)
        if (collector->spaces[index]->kind->is_young)
            buffer->young = collector->spaces[index]->base;
    g_assert(buffer->young);
}

void field_buffer_clear(void *state)
{
    struct field_buffer *buffer = state;
    bump_clear(&buffer->fields);
    buffer->limit_bytes = FIRST_LIMIT_BYTES;
}
