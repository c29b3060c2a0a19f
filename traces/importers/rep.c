/* The malloc lab's traces: a header of numbers, then `a ID BYTES`, `r ID BYTES` and `f ID`. An ID
 * is a variable of the lab's driver, which holds a block or null. */
#include "traces/importers/formats.h"
#include "traces/importers/importer.h"

enum { MOST_HEADER_NUMBERS = 4 };

struct header {
    uint64_t numbers[MOST_HEADER_NUMBERS];
    unsigned count;
    uint64_t line_number;
};

struct rep {
    struct importer importer;
    struct number_map blocks; /* by ID */
    uint64_t size;            /* the last one given */
};

bool claims_rep(struct input *input, const char *first_line)
{
    (void)input;
    return matches("^(\\d+|[ar]\\s+\\d+\\s+\\d+|f\\s+-?\\d+)\\s*(#.*)?$", first_line);
}

static void take_header_line(struct importer *importer, struct header *header)
{
    if (header->count == MOST_HEADER_NUMBERS)
        refuse(&importer->line, "a rep header has at most %d numbers", MOST_HEADER_NUMBERS);
    if (!header->count)
        header->line_number = importer->line.input->line_number;
    header->numbers[header->count++] = take_number(&importer->line, "a number of the header");
}

/* Courses order the header differently, so any of its numbers may be the count. */
static void check_count(struct importer *importer, const struct header *header, uint64_t requests)
{
    bool agrees = !header->count;
    for (unsigned index = 0; index < header->count; index++)
        agrees |= header->numbers[index] == requests;
    importer->irregular[WRONG_COUNT].count = !agrees;
    importer->irregular[WRONG_COUNT].first_line = header->line_number;
}

/* Some of the lab's own files print an empty size, for which its driver keeps the one before. */
static uint64_t take_size(struct rep *reader)
{
    struct line_reader *line = &reader->importer.line;
    if (*line->rest || !is_blank(line->rest[-1]) || !line->builder.rules.clock)
        return take_number(line, "the size");
    count_irregular(&reader->importer, EMPTY_SIZE);
    return reader->size;
}

static void take_request(struct rep *reader)
{
    struct importer *importer = &reader->importer;
    struct line_reader *line = &importer->line;
    char kind = take_kind(importer, "arf");
    if (kind == 'f' && line->rest[0] == '-' && line->rest[1] == '1') { /* free(NULL) */
        line->rest = skip_blanks(line->rest + 2);
        return;
    }
    uint64_t id = take_number(line, "the ID");
    uint32_t old = number_map_remove(&reader->blocks, id);
    if (kind == 'f') {
        import_free(importer, old);
        return;
    }
    uint64_t bytes = reader->size = take_size(reader);
    if (kind == 'a' && old)
        count_irregular(importer, SHARED_ID); /* the old block is never freed */
    if (kind == 'a' || bytes)
        number_map_set(&reader->blocks, id,
                       import_allocation(importer, bytes, 0, kind == 'r' ? old : 0));
    else if (old)
        import_free(importer, old);
}

void read_rep(struct input *input, event_consumer *consume, void *context)
{
    struct rep reader = {.importer = importer_start("rep", input, consume, context)};
    struct importer *importer = &reader.importer;
    declare_origin(importer, "pointers accesses instructions threads sites");
    struct header header = {0};
    uint64_t requests = 0;
    while (next_line(&importer->line)) {
        if (!requests && g_ascii_isdigit(*importer->line.rest)) {
            take_header_line(importer, &header);
        } else {
            take_request(&reader);
            requests++;
        }
        end_record(importer);
    }
    check_count(importer, &header, requests);
    number_map_free(&reader.blocks);
    importer_finish(importer);
}
