#include "sim/tape/shape_table.h"

#include "sim/interface/windows.h"
#include "support/fail.h"

enum { LARGEST_RECORD_BYTES = 256, FEW_WINDOWS = 64, MOST_WINDOWS_AN_ACCESS = 4 };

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

static void find_runs(struct shape_table *table, struct shape *shape, const struct outline *outline,
                      const struct object_class *class)
{
    uint64_t pointer = 1U << outline->pool->pointer_shift;
    uint64_t array = class->pointer_array == NO_POINTER_ARRAY ? shape->bytes : class->pointer_array;
    struct field_cursor linked = fields_in(outline->pool, outline->fields, 0, array & -pointer);
    if (outline->creeps && class == &unknown_class) {
        if (next_field(outline->pool, &linked))
            add_fields(table, shape, linked.offset,
                       end_of_fields(outline->pool, outline->fields, shape->bytes));
        return;
    }
    for (uint32_t index = 0;;) {
        uint64_t next_linked = next_field(outline->pool, &linked) ? linked.offset : UINT64_MAX;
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
    uint64_t hash = mix(mix(1, shape->bytes), ((uint64_t)shape->has_one_window << 34) +
                                                  4 * (uint64_t)shape->alignment +
                                                  2 * (uint64_t)shape->is_array + shape->zeroed);
    for (size_t run = shape->first_run; run < shape->first_run + shape->run_count; run++)
        hash = mix(mix(hash, table->runs.items[run].start), table->runs.items[run].end);
    return hash;
}

static bool same_shape(const struct shape_table *table, const struct shape *one,
                       const struct shape *other)
{
    return one->bytes == other->bytes && one->alignment == other->alignment &&
           one->has_one_window == other->has_one_window && one->zeroed == other->zeroed &&
           one->is_array == other->is_array && one->run_count == other->run_count &&
           (!one->run_count ||
            memcmp(&table->runs.items[one->first_run], &table->runs.items[other->first_run],
                   one->run_count * sizeof(struct pointer_run)) == 0);
}

/* Returns the number of an equal shape, or the next. */
static uint32_t enter_shape(struct shape_table *table, struct shape shape, uint32_t object)
{
    uint64_t hash = hash_shape(table, &shape);
    uint32_t known = number_map_get(&table->by_hash, hash);
    if (known && same_shape(table, &shape, &table->shapes.items[known - 1]))
        return known - 1;
    if (table->shapes.count == 1 << SHAPE_BITS || table->runs.count > UINT32_MAX)
        fail("%s: allocation %u exceeds the limit of 2^%d different sizes and layouts",
             table->trace_name, object, SHAPE_BITS);
    array_push(table->shapes, shape);
    number_map_set(&table->by_hash, hash, table->shapes.count);
    return table->shapes.count - 1;
}

/* A replay fills in every window as it places the object, which only many accesses repay. */
static bool is_seldom_accessed(const struct outline *outline)
{
    uint32_t windows = window_count(outline->bytes);
    return windows > FEW_WINDOWS && windows / MOST_WINDOWS_AN_ACCESS > outline->accesses;
}

uint32_t shape_of_object(void *context, const struct outline *outline)
{
    struct shape_table *table = context;
    const struct object_class *class = outline->class ? outline->class : &unknown_class;
    struct shape shape = {.bytes = outline->bytes,
                          .first_run = table->runs.count,
                          .alignment = class->alignment > WORD_BYTES ? class->alignment : 0,
                          .has_one_window = is_seldom_accessed(outline),
                          .zeroed = class->zeroed,
                          .is_array = outline->bytes > LARGEST_RECORD_BYTES ||
                                      outline->is_named_array ||
                                      class->pointer_array != NO_POINTER_ARRAY};
    shape.padded_bytes = align_up(MAX(shape.bytes, 1), WORD_BYTES) +
                         (shape.alignment ? shape.alignment - WORD_BYTES : 0);
    find_runs(table, &shape, outline, class);
    size_t known = table->shapes.count;
    uint32_t number = enter_shape(table, shape, outline->object);
    if (number < known)
        table->runs.count = shape.first_run;
    return number;
}

uint32_t shape_with_one_window(struct shape_table *table, uint32_t shape, uint32_t object)
{
    struct shape narrow = table->shapes.items[shape];
    narrow.has_one_window = true;
    return enter_shape(table, narrow, object);
}

void shape_table_free(struct shape_table *table)
{
    array_free(table->shapes);
    array_free(table->runs);
    number_map_free(&table->by_hash);
}
