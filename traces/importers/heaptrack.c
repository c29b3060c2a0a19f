/* heaptrack, in hexadecimal. A raw file has `+ BYTES STACK ADDRESS` and `- ADDRESS`. An interpreted
 * one declares each sort of block with `a BYTES STACK`, and then has only `+ SORT` and `- SORT`, so
 * it does not say which block of a sort is freed. Both write a realloc as a free and a malloc. */
#include "traces/importers/formats.h"
#include "traces/importers/heaptrack_stacks.h"
#include "traces/importers/stack_map.h"

#define LACKS "pointers accesses instructions threads"
#define SYSTEM_RECORD "^I\\s+[[:xdigit:]]+\\s+[[:xdigit:]]+\\s*$"

enum { SIZED_STRINGS_VERSION = 3, NEWEST_VERSION = 3 };

struct sort {
    uint64_t bytes;
    uint32_t site;
};

struct heaptrack {
    struct importer importer;
    struct heaptrack_stacks stacks;
    bool has_version, awaits_system_record;
    ARRAY(struct sort) sorts; /* none in a file with addresses */
    struct stack_map blocks_by_sort;
    struct number_map blocks_by_address;
};

bool claims_heaptrack(struct input *input, const char *first_line)
{
    (void)input;
    return matches("^v\\s+[[:xdigit:]]+\\b", first_line);
}

/* `RELEASE [VERSION]` */
static void take_version(struct heaptrack *reader)
{
    struct line_reader *line = &reader->importer.line;
    if (reader->has_version)
        refuse(line, "a second heaptrack recording starts here; import each on its own");
    reader->has_version = true;
    take_hexadecimal(line, "heaptrack's release");
    uint64_t version = at_line_end(line->rest) ? 0 : take_hexadecimal(line, "the file's version");
    if (version > NEWEST_VERSION)
        refuse(line, "has version %lu of heaptrack's format, and this heapsim reads up to %d",
               version, NEWEST_VERSION);
    reader->stacks.has_sized_strings = version >= SIZED_STRINGS_VERSION;
}

/* Only the program's name is kept, as arguments may be private. heaptrack does not escape the line
 * breaks in them, so the command lasts until the `I` record that follows it. */
static void take_command(struct heaptrack *reader)
{
    struct line_reader *line = &reader->importer.line;
    line->rest[strcspn(line->rest, " \t")] = 0;
    g_autofree char *program = g_path_get_basename(line->rest);
    add_note(&reader->importer, "program", program);
    while (reader->awaits_system_record && next_line(line))
        reader->awaits_system_record = !matches(SYSTEM_RECORD, line->rest);
}

static struct sort take_sort(struct heaptrack *reader)
{
    uint64_t bytes = take_hexadecimal(&reader->importer.line, "the size");
    return (struct sort){bytes, take_stack_site(&reader->stacks)};
}

static void take_call_by_sort(struct heaptrack *reader, bool allocates)
{
    struct importer *importer = &reader->importer;
    uint32_t index = take_index(&importer->line, reader->sorts.count, "the allocation");
    struct sort sort = reader->sorts.items[index];
    if (allocates)
        stack_map_push(&reader->blocks_by_sort, index,
                       import_allocation(importer, sort.bytes, sort.site, 0));
    else
        import_free(importer, stack_map_pop(&reader->blocks_by_sort, index));
}

static void take_call_by_address(struct heaptrack *reader, bool allocates)
{
    struct importer *importer = &reader->importer;
    struct sort sort = allocates ? take_sort(reader) : (struct sort){0};
    uint64_t address = take_hexadecimal(&importer->line, "the address");
    if (allocates)
        import_block(importer, &reader->blocks_by_address, address, sort.bytes, sort.site, 0);
    else
        import_free(importer, number_map_remove(&reader->blocks_by_address, address));
}

static void take_record(struct heaptrack *reader)
{
    struct importer *importer = &reader->importer;
    char kind = take_kind(importer, "+-taismxvXcRIAS");
    if (kind == '+' && !importer->line.builder.rules.clock)
        declare_origin(importer, reader->sorts.count ? LACKS " addresses" : LACKS);
    if (kind == '+' || kind == '-') {
        (reader->sorts.count ? take_call_by_sort : take_call_by_address)(reader, kind == '+');
        end_record(importer);
    } else if (kind == 'a') {
        array_push(reader->sorts, take_sort(reader));
        end_record(importer);
    } else if (kind == 'v') {
        take_version(reader);
    } else if (kind == 'X') {
        take_command(reader);
    } else if (kind == 'I') {
        reader->awaits_system_record = false;
    } else if (strchr("tismx", kind)) {
        take_stack_record(&reader->stacks, kind);
    }
}

void read_heaptrack(struct input *input, event_consumer *consume, void *context)
{
    struct heaptrack reader = {.importer = importer_start("heaptrack", input, consume, context)};
    reader.stacks = stacks_start(&reader.importer);
    g_auto(GStrv) preview = input_preview(input);
    for (char **line = preview; *line && !reader.awaits_system_record; line++)
        reader.awaits_system_record = matches(SYSTEM_RECORD, *line);
    while (next_line(&reader.importer.line))
        take_record(&reader);

    stacks_free(&reader.stacks);
    array_free(reader.sorts);
    stack_map_free(&reader.blocks_by_sort);
    number_map_free(&reader.blocks_by_address);
    importer_finish(&reader.importer);
}
