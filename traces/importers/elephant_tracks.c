/* Elephant Tracks 1 and 3, which trace Java programs.
 *
 * Neither says when a root goes, so each object has a root slot from its allocation to its death
 * record, and statics add nothing. Neither gives offsets, so an object's pointers take its words in
 * the order in which they are first written. */
#include "traces/importers/appended_deaths.h"
#include "traces/importers/formats.h"
#include "traces/importers/importer.h"
#include "traces/importers/stack_map.h"

#define LACKS "frees roots accesses instructions"

enum { MOST_WORDS = 6, NEAR_KEYS = 3 };

/* A pointer's key is its field or, where the file has none, its target's ID. IDs are then version
 * 1's, which count up, so 32 bits tell them apart. Most objects have few pointers, and so need no
 * second look-up, which would miss the cache. */
struct living_object {
    uint32_t object;
    uint32_t namesake; /* the root slot of an older object with its ID: hash codes collide */
    uint32_t pointer_count;
    uint32_t near_keys[NEAR_KEYS];
    uint32_t *far_keys; /* of the other pointers; the room is the next power of two */
};

struct elephant_tracks {
    struct importer importer;
    bool is_first_version;
    char *words[MOST_WORDS];
    unsigned word_count;
    ARRAY(struct living_object) living; /* by root slot */
    struct number_map root_slots;       /* by ID, of the newest object */
    struct stack_map far_pointers;      /* numbered from 1, by root slot and key */
    uint64_t time, allocation_time;     /* version 3 counts entries and exits of methods */
    bool has_deaths;
    struct appended_deaths appended;
    size_t buried; /* of those */
};

static void split_record(struct elephant_tracks *reader, char kind, unsigned fewest, unsigned most)
{
    struct line_reader *line = &reader->importer.line;
    for (reader->word_count = 0; !at_line_end(line->rest) && reader->word_count < most;) {
        reader->words[reader->word_count++] = line->rest;
        line->rest = skip_blanks(line->rest + word_length(line->rest));
    }
    end_record(&reader->importer);
    if (reader->word_count < fewest)
        refuse(line, "an %s '%c' record has %u fields, not %u", reader->importer.format, kind,
               fewest, reader->word_count);
}

static uint64_t number_at(struct elephant_tracks *reader, unsigned word, const char *role)
{
    struct line_reader *line = &reader->importer.line;
    line->rest = reader->words[word];
    return reader->is_first_version ? take_hexadecimal(line, role) : take_number(line, role);
}

static void follow_thread(struct elephant_tracks *reader)
{
    import_thread(&reader->importer, number_at(reader, reader->word_count - 1, "the thread"));
}

/* 0 for null, and for an unknown ID. */
static uint32_t root_slot_of(struct elephant_tracks *reader, uint64_t id)
{
    uint32_t slot = number_map_get(&reader->root_slots, id);
    if (id && !slot)
        count_irregular(&reader->importer, UNKNOWN_OBJECT);
    return slot;
}

/* `obj size type site length thread`; early releases of 1 have no length. */
static void allocate(struct elephant_tracks *reader, char kind)
{
    struct importer *importer = &reader->importer;
    split_record(reader, kind, reader->is_first_version ? 5 : 6, 6);
    follow_thread(reader);
    uint64_t id = number_at(reader, 0, "the object");
    uint64_t bytes = number_at(reader, 1, "the size");
    if (!id)
        refuse(&importer->line, "object 0 means null and cannot be allocated");
    if (bytes < JAVA_HEADER_BYTES)
        count_irregular(importer, SMALL_OBJECT);
    char name[64] = "site ";
    size_t length = strlen(name);
    int quoted = quoted_length(reader->words[3]);
    memcpy(name + length, reader->words[3], quoted);
    uint32_t site = builder_site(&importer->line.builder, name, length + quoted);

    uint32_t object = import_allocation(importer, MAX(bytes, JAVA_HEADER_BYTES), site, 0);
    uint32_t slot = add_root(importer, object);
    array_reserve(reader->living, (size_t)slot + 1);
    uint32_t namesake = number_map_set(&reader->root_slots, id, slot);
    reader->living.items[slot] = (struct living_object){object, namesake};
    if (namesake)
        count_irregular(importer, SHARED_ID);
    reader->allocation_time = reader->time;
}

static void bury(struct elephant_tracks *reader, uint64_t id)
{
    reader->has_deaths = true;
    uint32_t slot = number_map_remove(&reader->root_slots, id);
    if (!slot) {
        count_irregular(&reader->importer, UNKNOWN_OBJECT);
        return;
    }
    struct living_object *dead = &reader->living.items[slot];
    if (dead->namesake)
        number_map_set(&reader->root_slots, id, dead->namesake);
    for (uint32_t index = 0; NEAR_KEYS + index < dead->pointer_count; index++)
        stack_map_pop(&reader->far_pointers, pair_key(slot, dead->far_keys[index]));
    g_clear_pointer(&dead->far_keys, g_free);
    remove_root(&reader->importer, slot);
}

/* `obj thread`, and in 3 `time`. */
static void take_death(struct elephant_tracks *reader)
{
    split_record(reader, 'D', 1, reader->is_first_version ? 2 : 3);
    if (reader->appended.deaths.count)
        return;
    if (reader->word_count == 3 && number_at(reader, 2, "the time") < reader->allocation_time)
        count_irregular(&reader->importer, LATE_DEATH);
    bury(reader, number_at(reader, 0, "the object"));
}

/* An appended death follows the tick that reaches its time, where the tool itself would sort it in.
 * That of an object which is yet to be allocated at that time waits until the moment is over. */
static void bury_appended(struct elephant_tracks *reader, bool is_over)
{
    struct timed_death *deaths = reader->appended.deaths.items;
    for (size_t index = reader->buried;
         index < reader->appended.deaths.count && deaths[index].time <= reader->time; index++) {
        if (!is_over && !number_map_get(&reader->root_slots, deaths[index].id))
            continue;
        bury(reader, deaths[index].id);
        deaths[index] = deaths[reader->buried++];
    }
}

static void tick(struct elephant_tracks *reader)
{
    bury_appended(reader, true);
    reader->time++;
    bury_appended(reader, false);
}

/* Returns its number, or 0 if the object is full. */
static uint32_t add_pointer(struct elephant_tracks *reader, struct living_object *source)
{
    uint64_t bytes = size_of_object(&reader->importer.line.builder.rules, source->object);
    uint64_t count = source->pointer_count;
    if (JAVA_HEADER_BYTES + (count + 1) * JAVA_POINTER_BYTES > bytes) {
        count_irregular(&reader->importer, NO_ROOM_FOR_POINTER);
        return 0;
    }
    uint64_t far = count - NEAR_KEYS;
    if (count >= NEAR_KEYS && !(far & (far - 1)))
        source->far_keys = g_renew(uint32_t, source->far_keys, MAX(2 * far, 1));
    return ++source->pointer_count;
}

/* The number of a pointer with that key, or 0. The caller must give it a key again. */
static uint32_t take_pointer(struct elephant_tracks *reader, uint32_t slot, uint32_t key)
{
    const struct living_object *source = &reader->living.items[slot];
    for (uint32_t index = 0; index < MIN(source->pointer_count, NEAR_KEYS); index++)
        if (source->near_keys[index] == key)
            return index + 1;
    return source->far_keys ? stack_map_pop(&reader->far_pointers, pair_key(slot, key)) : 0;
}

static void write_pointer(struct elephant_tracks *reader, uint32_t slot, uint32_t old_key,
                          uint32_t key, uint32_t target)
{
    struct living_object *source = &reader->living.items[slot];
    uint32_t pointer = take_pointer(reader, slot, old_key);
    if (!pointer)
        pointer = add_pointer(reader, source);
    if (!pointer)
        return;
    if (pointer <= NEAR_KEYS) {
        source->near_keys[pointer - 1] = key;
    } else {
        source->far_keys[pointer - 1 - NEAR_KEYS] = key;
        stack_map_push(&reader->far_pointers, pair_key(slot, key), pointer);
    }
    import_link(&reader->importer, source->object,
                JAVA_HEADER_BYTES + (pointer - 1ULL) * JAVA_POINTER_BYTES, target);
}

/* `old obj new [field] thread` in 1, and `obj new field thread` in 3. */
static void update(struct elephant_tracks *reader)
{
    unsigned first = reader->is_first_version;
    split_record(reader, 'U', 4, 4 + first);
    follow_thread(reader);
    uint64_t target_id = number_at(reader, first + 1, "the new target");
    uint32_t slot = root_slot_of(reader, number_at(reader, first, "the object"));
    if (!slot)
        return;
    uint32_t target = reader->living.items[root_slot_of(reader, target_id)].object;
    if (reader->word_count == 4 + first) {
        uint32_t field = number_at(reader, first + 2, "the field");
        write_pointer(reader, slot, field, field, target);
    } else {
        write_pointer(reader, slot, number_at(reader, 0, "the old target"), target_id, target);
    }
}

static void take_record(struct elephant_tracks *reader)
{
    char kind =
        take_kind(&reader->importer, reader->is_first_version ? "MEUDNAIPVXTHRC" : "MEWUDNAXTH");
    if (kind == 'M' || kind == 'E')
        tick(reader);
    else if (kind == 'U')
        update(reader);
    else if (kind == 'D')
        take_death(reader);
    else if (strchr("NAIPV", kind))
        allocate(reader, kind);
}

static void read_records(struct elephant_tracks *reader)
{
    struct importer *importer = &reader->importer;
    declare_java_layout(importer);
    declare_origin(importer, LACKS);
    if (!reader->is_first_version)
        find_appended_deaths(&reader->appended, importer->line.input);
    while (next_line_after_search(&reader->appended, &importer->line))
        take_record(reader);
    bury_appended(reader, true);
    /* Deaths after the end were timed by another clock, and a damaged file has lost some. */
    size_t appended = reader->appended.deaths.count;
    if (!reader->has_deaths || reader->buried < appended ||
        (appended && importer->line.input->damage))
        add_note(importer, "lacks", "deaths " LACKS);

    for (uint32_t slot = 1; slot <= importer->root_slots; slot++)
        g_free(reader->living.items[slot].far_keys);
    array_free(reader->appended.deaths);
    array_free(reader->living);
    number_map_free(&reader->root_slots);
    stack_map_free(&reader->far_pointers);
    importer_finish(importer);
}

void read_et1(struct input *input, event_consumer *consume, void *context)
{
    read_records(&(struct elephant_tracks){
        .importer = importer_start("et1", input, consume, context), .is_first_version = true});
}

void read_et3(struct input *input, event_consumer *consume, void *context)
{
    read_records(
        &(struct elephant_tracks){.importer = importer_start("et3", input, consume, context)});
}
