/* GarCoSim: a letter for the kind of record, then fields such as `O12`, in any order.
 *
 * Slot numbers define its graph, and its offsets have nothing to do with them. So an object's slots
 * go at its end, and accesses by offset are kept before them, where no store can erase a pointer.
 */
#include "traces/importers/formats.h"
#include "traces/importers/importer.h"
#include "traces/importers/stack_map.h"

enum field {
    THREAD,
    OBJECT,
    PARENT,
    SLOT,
    SIZE,
    SLOTS,
    CLASS,
    OFFSET,
    INDEX,
    VOLATILE,
    LOCK,
    FIELDS
};

static const char field_letters[FIELDS + 1] = "TOP#SNCFIVL";

struct record {
    char kind;
    unsigned present; /* a bit a field */
    uint64_t values[FIELDS];
};

struct garcosim {
    struct importer importer;
    struct record record;
    uint8_t field_ranks[256];    /* by letter: its field plus one */
    struct number_map objects;   /* by ID */
    struct number_map classes;   /* by the offset of the first slot */
    struct number_map statics;   /* root slots, by class and offset */
    struct stack_map roots;      /* root slots, by thread and object */
    ARRAY(uint32_t) slot_counts; /* by object */
};

bool claims_garcosim(struct input *input, const char *first_line)
{
    (void)input;
    return matches("^(%|[-+awcrsx]\\s+[A-Z]-?\\d)", first_line);
}

static bool has(const struct garcosim *reader, enum field field)
{
    return reader->record.present >> field & 1;
}

static uint64_t require(const struct garcosim *reader, enum field field)
{
    if (!has(reader, field))
        refuse(&reader->importer.line, "a garcosim '%c' record needs the field %c",
               reader->record.kind, field_letters[field]);
    return reader->record.values[field];
}

static uint64_t value_or(const struct garcosim *reader, enum field field, uint64_t otherwise)
{
    return has(reader, field) ? reader->record.values[field] : otherwise;
}

static void take_fields(struct garcosim *reader)
{
    struct line_reader *line = &reader->importer.line;
    struct record *record = &reader->record;
    record->present = 0;
    while (*line->rest && *line->rest != '%') {
        unsigned field = reader->field_ranks[(uint8_t)*line->rest] - 1U;
        char *end = field < FIELDS ? scan_digits(line->rest + 1, 10, &record->values[field]) : NULL;
        if (!end || !(at_word_end(end) || *end == '%') || has(reader, field))
            refuse(line, "'%.*s' is not a field, or repeats one: expected one of %s and a number",
                   1 + quoted_length(line->rest + 1), line->rest, field_letters);
        record->present |= 1U << field;
        line->rest = skip_blanks(end);
    }
}

/* Null for ID 0, and for an unknown one. */
static uint32_t object_in(struct garcosim *reader, enum field field)
{
    uint64_t id = require(reader, field);
    uint32_t object = number_map_get(&reader->objects, id);
    if (id && !object)
        count_irregular(&reader->importer, UNKNOWN_OBJECT);
    return object;
}

static uint64_t end_of_data(uint64_t bytes, uint64_t slots)
{
    return slots ? (bytes / JAVA_POINTER_BYTES - slots) * JAVA_POINTER_BYTES : bytes;
}

static uint64_t first_slot(const struct garcosim *reader, uint32_t object)
{
    return end_of_data(size_of_object(&reader->importer.line.builder.rules, object),
                       reader->slot_counts.items[object]);
}

static uint32_t class_with_slots_at(struct garcosim *reader, uint64_t offset)
{
    struct line_reader *line = &reader->importer.line;
    if (!number_map_get(&reader->classes, offset)) {
        struct object_class class = {.pointer_array = narrow(line, offset, "the size of its data")};
        number_map_set(&reader->classes, offset, line->builder.rules.class_reaches.count);
        emit(line, &(struct event){.kind = EVENT_CLASS, .data = &class, .bytes = sizeof class});
    }
    return number_map_get(&reader->classes, offset);
}

static void allocate(struct garcosim *reader)
{
    struct line_reader *line = &reader->importer.line;
    uint64_t id = require(reader, OBJECT);
    if (!id)
        refuse(line, "O0 means null and cannot be allocated");
    uint64_t slots = narrow(line, value_or(reader, SLOTS, 0), "N");
    uint64_t bytes = MAX(require(reader, SIZE), JAVA_HEADER_BYTES + slots * JAVA_POINTER_BYTES);
    if (bytes > require(reader, SIZE))
        count_irregular(&reader->importer, SMALL_OBJECT);
    uint32_t object = line->builder.rules.clock + 1;
    uint32_t class = slots ? class_with_slots_at(reader, end_of_data(bytes, slots)) : 0;
    emit(line, &(struct event){
                   .kind = EVENT_NEW, .object = object, .bytes = bytes, .class_number = class});
    number_map_set(&reader->objects, id, object);
    array_push(reader->slot_counts, slots);
}

static void change_roots(struct garcosim *reader)
{
    struct importer *importer = &reader->importer;
    uint32_t object = object_in(reader, OBJECT);
    if (!object)
        return;
    uint64_t key = pair_key(narrow(&importer->line, importer->thread, "T"), object);
    if (reader->record.kind == '+') {
        stack_map_push(&reader->roots, key, add_root(importer, object));
        return;
    }
    uint32_t slot = stack_map_pop(&reader->roots, key);
    if (slot)
        remove_root(importer, slot);
    else
        count_irregular(importer, UNKNOWN_ROOT);
}

static void write_static(struct garcosim *reader)
{
    struct importer *importer = &reader->importer;
    uint64_t key = pair_key(narrow(&importer->line, require(reader, CLASS), "C"),
                            narrow(&importer->line, require(reader, OFFSET), "F"));
    uint32_t target = object_in(reader, OBJECT);
    uint32_t old = number_map_remove(&reader->statics, key);
    if (old)
        remove_root(importer, old);
    if (target)
        number_map_set(&reader->statics, key, add_root(importer, target));
}

static void write_slot(struct garcosim *reader)
{
    uint32_t parent = object_in(reader, PARENT);
    uint32_t target = object_in(reader, OBJECT);
    uint64_t slot = require(reader, SLOT);
    if (!parent)
        return;
    if (slot >= reader->slot_counts.items[parent])
        refuse(&reader->importer.line, "writes slot #%lu of an object with N%u", slot,
               reader->slot_counts.items[parent]);
    import_link(&reader->importer, parent, first_slot(reader, parent) + slot * JAVA_POINTER_BYTES,
                target);
}

static void access_object(struct garcosim *reader)
{
    if (!has(reader, OBJECT) && !has(reader, PARENT) && has(reader, CLASS))
        return; /* a static is outside the heap */
    struct event event = {.kind = reader->record.kind == 'r' ? EVENT_LOAD : EVENT_STORE,
                          .object = object_in(reader, has(reader, PARENT) ? PARENT : OBJECT)};
    if (!event.object)
        return;
    uint64_t data_bytes = first_slot(reader, event.object);
    uint64_t slot = value_or(reader, INDEX, UINT64_MAX);
    if (event.kind == EVENT_LOAD && slot < reader->slot_counts.items[event.object]) {
        event.offset = data_bytes + slot * JAVA_POINTER_BYTES;
        event.bytes = JAVA_POINTER_BYTES;
    } else {
        event.bytes = CLAMP(value_or(reader, SIZE, 1), 1, data_bytes);
        event.offset = MIN(value_or(reader, OFFSET, 0), data_bytes - event.bytes);
    }
    emit(&reader->importer.line, &event);
}

static void take_record(struct garcosim *reader)
{
    char kind = reader->record.kind = take_kind(&reader->importer, "rsa+-wcx");
    take_fields(reader);
    if (has(reader, THREAD))
        import_thread(&reader->importer, require(reader, THREAD));
    if (kind == 'r' || kind == 's')
        access_object(reader);
    else if (kind == 'a')
        allocate(reader);
    else if (kind == '+' || kind == '-')
        change_roots(reader);
    else if (kind == 'w')
        write_slot(reader);
    else if (kind == 'c')
        write_static(reader);
}

void read_garcosim(struct input *input, event_consumer *consume, void *context)
{
    struct garcosim reader = {.importer = importer_start("garcosim", input, consume, context)};
    for (enum field field = 0; field < FIELDS; field++)
        reader.field_ranks[(uint8_t)field_letters[field]] = field + 1;
    array_push(reader.slot_counts, 0);
    declare_java_layout(&reader.importer);
    declare_origin(&reader.importer, "frees instructions sites");
    while (next_line(&reader.importer.line))
        if (*reader.importer.line.rest != '%')
            take_record(&reader);

    number_map_free(&reader.objects);
    number_map_free(&reader.classes);
    number_map_free(&reader.statics);
    stack_map_free(&reader.roots);
    array_free(reader.slot_counts);
    importer_finish(&reader.importer);
}
