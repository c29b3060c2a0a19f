/* What the importers share. A line that cannot be parsed is an error. One that contradicts the
 * rest, as real tools' do, is repaired, and counted in the note `irregular`. */
#ifndef TRACES_IMPORTERS_IMPORTER_H
#define TRACES_IMPORTERS_IMPORTER_H

#include "support/patterns.h"
#include "traces/line_reader.h"

enum irregularity {
    UNKNOWN_FREE,
    MISSING_FREE,
    UNKNOWN_OBJECT,
    UNKNOWN_ROOT,
    SHARED_ID,
    SMALL_OBJECT,
    NO_ROOM_FOR_POINTER,
    LATE_DEATH,
    EMPTY_SIZE,
    WRONG_COUNT,
    UNFINISHED_LINE,
    IRREGULARITIES
};

/* Java's formats give no layout. This is the least of any VM, so that all their objects fit. */
enum { JAVA_HEADER_BYTES = 8, JAVA_POINTER_BYTES = 4 };

struct importer {
    struct line_reader line;
    const char *format;
    uint64_t thread;
    bool has_thread;
    uint32_t root_slots; /* they are numbered from 1 */
    ARRAY(uint32_t) vacant_root_slots;
    struct {
        uint64_t count, first_line;
    } irregular[IRREGULARITIES];
};

struct importer importer_start(const char *format, struct input *input, event_consumer *consume,
                               void *context);
void importer_finish(struct importer *importer);

/* Before any other event. */
void declare_java_layout(struct importer *importer);

/* Before the first allocation, so that a salvaged start of the trace has it. */
void declare_origin(struct importer *importer, const char *lacks);

void add_note(struct importer *importer, const char *key, const char *value);
void count_irregular(struct importer *importer, enum irregularity kind);

/* Makes the name printable: it is another tool's and may hold anything. */
uint32_t import_site(struct importer *importer, const char *name);

/* Returns the object. With `old` it is a realloc. */
uint32_t import_allocation(struct importer *importer, uint64_t bytes, uint32_t site, uint32_t old);

/* Null stands for a block that the file never allocated. */
void import_free(struct importer *importer, uint32_t object);

void import_link(struct importer *importer, uint32_t object, uint64_t offset, uint32_t target);
void import_thread(struct importer *importer, uint64_t thread);

/* Puts the object in a vacant root slot, and returns the slot. */
uint32_t add_root(struct importer *importer, uint32_t object);
void remove_root(struct importer *importer, uint32_t slot);

/* Records the block at an address that malloc returned, which shows that the one before is gone. */
void import_block(struct importer *importer, struct number_map *blocks, uint64_t address,
                  uint64_t bytes, uint32_t site, uint32_t old);

[[noreturn]] void refuse_record(const struct importer *importer, const char *record);

/* The word of one letter that says what a record is; it must be among `kinds`. */
static inline char take_kind(struct importer *importer, const char *kinds)
{
    char *record = importer->line.rest;
    while (*kinds && *kinds != *record)
        kinds++;
    if (!*kinds || !at_word_end(record + 1))
        refuse_record(importer, record);
    importer->line.rest = skip_blanks(record + 1);
    return *record;
}

static inline void end_record(const struct importer *importer)
{
    const char *rest = importer->line.rest;
    if (!at_line_end(rest))
        refuse(&importer->line, "unexpected '%.*s' at the end of a %s record", quoted_length(rest),
               rest, importer->format);
}

#endif
