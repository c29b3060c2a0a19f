#include "traces/importers/importer.h"

#include "support/fail.h"
#include "support/printable.h"

static const char *const repairs[IRREGULARITIES] = {
    [UNKNOWN_FREE] = "frees of no living block, skipped",
    [MISSING_FREE] = "addresses allocated again with no free, freed then",
    [UNKNOWN_OBJECT] = "mentions of no living object, skipped or made null",
    [UNKNOWN_ROOT] = "removals of a root that the thread does not have, skipped",
    [SHARED_ID] = "allocations with the ID of a living object",
    [SMALL_OBJECT] = "objects too small for a header and their pointers, enlarged",
    [NO_ROOM_FOR_POINTER] = "pointers that their object has no room for, skipped",
    [LATE_DEATH] = "deaths listed after their time, taken where they stand",
    [EMPTY_SIZE] = "empty sizes, taken as the one before",
    [WRONG_COUNT] = "headers that miscount the requests, as in a truncated file",
    [UNFINISHED_LINE] = "last lines with no ending, whose number may be cut short",
};

struct importer importer_start(const char *format, struct input *input, event_consumer *consume,
                               void *context)
{
    return (struct importer){.line = line_reader_start(input, consume, context), .format = format};
}

static void note_irregularities(struct importer *importer)
{
    g_autoptr(GString) text = g_string_new("");
    for (enum irregularity kind = 0; kind < IRREGULARITIES; kind++)
        if (importer->irregular[kind].count)
            g_string_append_printf(text, "%s%s: %lu (first at line %lu)", text->len ? "; " : "",
                                   repairs[kind], importer->irregular[kind].count,
                                   importer->irregular[kind].first_line);
    if (text->len)
        add_note(importer, "irregular", text->str);
}

void importer_finish(struct importer *importer)
{
    if (!importer->line.builder.rules.clock)
        fail("%s: holds no allocations, read as %s", importer->line.input->name, importer->format);
    note_irregularities(importer);
    builder_free(&importer->line.builder);
    array_free(importer->vacant_root_slots);
}

void declare_java_layout(struct importer *importer)
{
    emit(&importer->line, &(struct event){.kind = EVENT_LAYOUT,
                                          .offset = JAVA_HEADER_BYTES,
                                          .bytes = JAVA_POINTER_BYTES});
}

void declare_origin(struct importer *importer, const char *lacks)
{
    add_note(importer, "source", importer->format);
    add_note(importer, "lacks", lacks);
}

void add_note(struct importer *importer, const char *key, const char *value)
{
    g_autofree char *joined = g_strjoin(" ", key, value, NULL);
    g_autofree char *note = g_strstrip(make_printable(joined));
    emit(&importer->line, &(struct event){.kind = EVENT_NOTE, .data = note, .bytes = strlen(note)});
}

void count_irregular(struct importer *importer, enum irregularity kind)
{
    if (!importer->irregular[kind].count++)
        importer->irregular[kind].first_line = importer->line.input->line_number;
}

uint32_t import_site(struct importer *importer, const char *name)
{
    g_autofree char *printable = g_strstrip(make_printable(name));
    return builder_site(&importer->line.builder, printable, strlen(printable));
}

uint32_t import_allocation(struct importer *importer, uint64_t bytes, uint32_t site, uint32_t old)
{
    uint32_t object = importer->line.builder.rules.clock + 1;
    emit(&importer->line, &(struct event){.kind = old ? EVENT_REALLOC : EVENT_NEW,
                                          .object = object,
                                          .target = old,
                                          .bytes = bytes,
                                          .site = site});
    return object;
}

void import_free(struct importer *importer, uint32_t object)
{
    if (object)
        emit(&importer->line, &(struct event){.kind = EVENT_FREE, .object = object});
    else
        count_irregular(importer, UNKNOWN_FREE);
}

void import_block(struct importer *importer, struct number_map *blocks, uint64_t address,
                  uint64_t bytes, uint32_t site, uint32_t old)
{
    uint32_t lost = number_map_set(blocks, address, importer->line.builder.rules.clock + 1);
    if (lost) {
        count_irregular(importer, MISSING_FREE);
        import_free(importer, lost);
    }
    import_allocation(importer, bytes, site, old);
}

void import_link(struct importer *importer, uint32_t object, uint64_t offset, uint32_t target)
{
    emit(&importer->line,
         &(struct event){.kind = EVENT_LINK, .object = object, .offset = offset, .target = target});
}

void import_thread(struct importer *importer, uint64_t thread)
{
    if (!importer->has_thread || thread != importer->thread)
        emit(&importer->line, &(struct event){.kind = EVENT_THREAD, .number = thread});
    importer->thread = thread;
    importer->has_thread = true;
}

uint32_t add_root(struct importer *importer, uint32_t object)
{
    uint32_t slot = importer->vacant_root_slots.count
                        ? importer->vacant_root_slots.items[--importer->vacant_root_slots.count]
                        : ++importer->root_slots;
    emit(&importer->line, &(struct event){.kind = EVENT_ROOT, .number = slot, .target = object});
    return slot;
}

void remove_root(struct importer *importer, uint32_t slot)
{
    emit(&importer->line, &(struct event){.kind = EVENT_ROOT, .number = slot});
    array_push(importer->vacant_root_slots, slot);
}

void refuse_record(const struct importer *importer, const char *record)
{
    refuse(&importer->line, "'%.40s' is not a record of the %s format", record, importer->format);
}
