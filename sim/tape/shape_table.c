#include "sim/tape/shape_table.h"

#include "support/fail.h"

enum { LARGEST_RECORD_BYTES = 256 };

static const struct object_class unknown_class = {.pointer_array = NO_POINTER_ARRAY};

/* Fields come in ascending order, and may repeat. The shape's runs are the table's last. */
static void add_fields(struct shape_table *table, struct shape *shape, uint64_t start, uint64_t end)
{
    if (shape->run_count && start <= table->runs.items[table->runs.count - 1].end) {
        table->runs.items[table->runs.count - 1].end = end;
    } else if (start < end) {
        array_push(table->runs, (struct pointer_run){start, end});
        shape->run_count++;
    }
}

static void find_runs(struct shape_table *table, struct shape *shape, const struct history *history,
                      uint32_t object, const struct object_class *class)
{
    uint64_t pointer = history->totals.pointer_bytes;
    uint64_t array = class->pointer_array == NO_POINTER_ARRAY ? shape->bytes : class->pointer_array;
    struct field_cursor linked =
        fields_in(&history->pool, history->states.items[object].fields, 0, array);
    for (uint32_t index = 0;;) {
        uint64_t next_linked = next_field(&history->pool, &linked) ? linked.offset : UINT64_MAX;
        for (; index < class->pointer_count && class->pointer_offsets[index] < next_linked; index++)
            add_fields(table, shape, class->pointer_offsets[index],
                       class->pointer_offsets[index] + pointer);
        if (next_linked == UINT64_MAX)
            break;
        add_fields(table, shape, next_linked, next_linked + pointer);
    }
    if (class->pointer_array != NO_POINTER_ARRAY)
        add_fields(table, shape, array, shape->bytes & -pointer);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t hash_shape(const struct shape_table *table, const struct shape *shape)
{
    uint64_t hash = mix(mix(1, shape->bytes), 4 * (uint64_t)shape->alignment +
                                                  2 * (uint64_t)shape->is_array + shape->zeroed);
    for (size_t run = shape->first_run; run < table->runs.count; run++)
        hash = mix(mix(hash, table->runs.items[run].start), table->runs.items[run].end);
    return hash;
}

static bool same_shape(const struct shape_table *table, const struct shape *one,
                       const struct shape *other)
{
    return one->bytes == other->bytes && one->alignment == other->alignment &&
           one->zeroed == other->zeroed && one->is_array == other->is_array &&
           one->run_count == other->run_count &&
           (!one->run_count ||
            memcmp(&table->runs.items[one->first_run], &table->runs.items[other->first_run],
                   one->run_count * sizeof(struct pointer_run)) == 0);
}

/* Java's sites are classes, and those of arrays start with a bracket. */
static bool is_array(const struct history *history, uint32_t object,
                     const struct object_class *class)
{
    const struct object_record *record = &history->records.items[object];
    return record->bytes > LARGEST_RECORD_BYTES || class->pointer_array != NO_POINTER_ARRAY ||
           (record->site && *(char *)history->sites->pdata[record->site - 1] == '[');
}

uint32_t shape_of_object(struct shape_table *table, const struct history *history, uint32_t object,
                         uint32_t class_number)
{
    const struct object_class *class =
        class_number ? g_ptr_array_index(history->classes, class_number - 1) : &unknown_class;
    struct shape shape = {.bytes = history->records.items[object].bytes,
                          .first_run = table->runs.count,
                          .alignment = class->alignment > WORD_BYTES ? class->alignment : 0,
                          .zeroed = class->zeroed,
                          .is_array = is_array(history, object, class)};
    shape.padded_bytes = align_up(MAX(shape.bytes, 1), WORD_BYTES) +
                         (shape.alignment ? shape.alignment - WORD_BYTES : 0);
    find_runs(table, &shape, history, object, class);

    uint64_t hash = hash_shape(table, &shape);
    uint32_t known = number_map_get(&table->by_hash, hash);
    if (known && same_shape(table, &shape, &table->shapes.items[known - 1])) {
        table->runs.count = shape.first_run;
        return known - 1;
    }
    if (table->shapes.count == 1 << SHAPE_BITS || table->runs.count > UINT32_MAX)
        fail("%s: allocation %u exceeds the limit of 2^%d different sizes and layouts",
             history->trace_name, object, SHAPE_BITS);
    array_push(table->shapes, shape);
    number_map_set(&table->by_hash, hash, table->shapes.count);
    return table->shapes.count - 1;
}

void shape_table_free(struct shape_table *table)
{
    array_free(table->shapes);
    array_free(table->runs);
    number_map_free(&table->by_hash);
}
