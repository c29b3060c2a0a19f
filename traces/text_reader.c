/* Parses a text trace, and turns its IDs, sites and classes into numbers that count up. */
#include "traces/text_reader.h"

#include "support/fail.h"
#include "traces/line_reader.h"
#include "traces/text_syntax.h"

struct parser {
    struct line_reader line;
    struct number_map objects, classes;
    uint32_t next_class;
    uint64_t counts[SAMPLE_FIELDS]; /* of the present event */
};

static int take_keyword(struct parser *parser)
{
    uint64_t word = 0; /* its letters as they would lie in memory */
    unsigned length = 0;
    for (; length < sizeof word && !at_word_end(parser->line.rest + length); length++)
        word |= (uint64_t)(uint8_t)(parser->line.rest[length] | 0x20) << 8 * length;
    for (int keyword = 0; keyword < EVENT_KINDS; keyword++) {
        if (memcmp(&word, keywords[keyword], sizeof word) == 0) {
            parser->line.rest = skip_blanks(parser->line.rest + length);
            return keyword;
        }
    }
    refuse(&parser->line, "unknown event '%.*s'", quoted_length(parser->line.rest),
           parser->line.rest);
}

static bool take_word(struct parser *parser, const char *word)
{
    size_t length = strlen(word);
    if (g_ascii_strncasecmp(parser->line.rest, word, length) != 0 ||
        !at_word_end(parser->line.rest + length))
        return false;
    parser->line.rest = skip_blanks(parser->line.rest + length);
    return true;
}

static uint32_t take_object(struct parser *parser, const char *role, bool may_be_null)
{
    const char *text = parser->line.rest;
    uint64_t id = take_number(&parser->line, role);
    uint32_t object = id ? number_map_get(&parser->objects, id) : 0;
    if (!object && (id || !may_be_null))
        refuse(&parser->line, "unknown %s %.*s: no 'new' has that ID", role, quoted_length(text),
               text);
    return object;
}

static void take_target(struct parser *parser, struct event *event)
{
    event->target = take_object(parser, "TARGET", true);
    if (!at_line_end(parser->line.rest))
        event->interior = take_small_number(&parser->line, "INTERIOR");
}

static enum strength take_strength(struct parser *parser)
{
    for (enum strength strength = SOFT; strength < STRENGTHS; strength++)
        if (take_word(parser, strength_names[strength]))
            return strength;
    refuse(&parser->line, "expected soft, weak, final or phantom");
}

/* The rest of the line, less its comment, escapes and trailing blanks. */
static struct event take_name(struct parser *parser, enum event_kind kind)
{
    char *name = parser->line.rest;
    char *end = name + strcspn(name, "#\\");
    for (char *at = end; *at; at++) {
        if (starts_hash_word(name, at) && *at++ == '#')
            break;
        *end++ = *at;
    }
    while (end > name && is_blank(end[-1]))
        end--;
    *end = 0;
    parser->line.rest = end;
    return (struct event){.kind = kind, .data = name, .bytes = end - name};
}

static void take_allocation(struct parser *parser, struct event *event)
{
    uint64_t id = take_number(&parser->line, "ID");
    if (!id)
        refuse(&parser->line, "ID 0 means null and cannot be allocated");
    event->bytes = take_number(&parser->line, "BYTES");
    if (event->kind == EVENT_REALLOC)
        event->target = take_object(parser, "OLD", true);
    event->kind = event->target ? EVENT_REALLOC : EVENT_NEW;
    struct event name = take_name(parser, EVENT_SITE);
    event->site = builder_site(&parser->line.builder, name.data, name.bytes);
    event->class_number = parser->next_class;
    event->object = parser->line.builder.rules.clock + 1;
    parser->next_class = 0;
    number_map_set(&parser->objects, id, event->object);
}

static void declare_class(struct parser *parser)
{
    uint64_t number = take_number(&parser->line, "CLASS");
    g_autofree struct object_class *class = g_malloc0(MAX_TEXT_BYTES);
    struct event event = {.kind = EVENT_CLASS, .data = class, .bytes = sizeof *class};
    class->zeroed = take_word(parser, "zeroed");
    class->alignment =
        take_word(parser, "align") ? take_small_number(&parser->line, "the alignment") : 0;
    bool has_pointers = take_word(parser, "pointers");
    while (has_pointers && g_ascii_isdigit(*parser->line.rest)) {
        event.bytes += sizeof(uint32_t);
        if (class->pointer_count == MAX_CLASS_POINTERS)
            refuse(&parser->line, "a class exceeds the limit of %u pointer fields",
                   class->pointer_count);
        class->pointer_offsets[class->pointer_count++] = take_small_number(&parser->line, "OFFSET");
    }
    class->pointer_array =
        take_word(parser, "array") ? take_small_number(&parser->line, "OFFSET") : NO_POINTER_ARRAY;
    number_map_set(&parser->classes, number, parser->line.builder.rules.class_reaches.count);
    emit(&parser->line, &event);
}

static void choose_class(struct parser *parser)
{
    uint64_t number = take_number(&parser->line, "CLASS");
    parser->next_class = number_map_get(&parser->classes, number);
    if (!parser->next_class)
        refuse(&parser->line, "unknown class %lu: no 'class' line has that number", number);
}

/* Returns an int's 32 bits. */
static uint32_t take_integer(struct parser *parser, const char *role)
{
    bool is_negative = *parser->line.rest == '-';
    parser->line.rest += is_negative;
    uint64_t size = take_number(&parser->line, role);
    if (size > (uint64_t)INT32_MAX + is_negative)
        refuse(&parser->line, "%s does not fit an int", role);
    return is_negative ? -size : size;
}

/* Each count is its name and a number. They keep their order, and one that is left out is 0. */
static void take_counts(struct parser *parser, struct event *event)
{
    event->data = parser->counts;
    const char *const *names = count_names(event->kind);
    for (size_t index = 0; names[index]; index++, event->bytes += sizeof *parser->counts)
        parser->counts[index] =
            take_word(parser, names[index]) ? take_number(&parser->line, names[index]) : 0;
}

/* Fills the event in place: a copy of fields that were just written stalls the processor. */
static void take_operands(struct parser *parser, struct event *event)
{
    enum event_kind kind = event->kind;
    switch (kind) {
    case EVENT_LOAD:
    case EVENT_STORE:
    case EVENT_LINK:
    case EVENT_FORGET:
    case EVENT_DISCARD:
        event->object = take_object(parser, "ID", false);
        event->offset = take_number(&parser->line, "OFFSET");
        if (kind == EVENT_LINK)
            take_target(parser, event);
        else if (kind != EVENT_FORGET)
            event->bytes = take_number(&parser->line, "BYTES");
        break;
    case EVENT_REFER:
        event->object = take_object(parser, "ID", false);
        event->offset = take_number(&parser->line, "OFFSET");
        event->target = take_object(parser, "TARGET", true);
        event->interior = take_strength(parser);
        break;
    case EVENT_ROOT:
        event->number = take_number(&parser->line, "SLOT");
        take_target(parser, event);
        break;
    case EVENT_USE:
    case EVENT_FREE:
        event->object = take_object(parser, "ID", false);
        break;
    case EVENT_NEW:
    case EVENT_REALLOC:
        take_allocation(parser, event);
        break;
    case EVENT_THREAD:
    case EVENT_WORK:
        event->number = take_number(&parser->line, kind == EVENT_WORK ? "INSTRUCTIONS" : "N");
        break;
    case EVENT_WAIT:
    case EVENT_TRIM:
        event->number = take_number(&parser->line, kind == EVENT_WAIT ? "NANOSECONDS" : "PAD");
        break;
    case EVENT_MALLOPT:
        event->offset = take_integer(parser, "PARAMETER");
        event->bytes = take_integer(parser, "VALUE");
        break;
    case EVENT_TOUCH:
    case EVENT_RELEASE:
        event->offset = take_number(&parser->line, "OFFSET");
        event->bytes = take_number(&parser->line, "BYTES");
        break;
    case EVENT_MISS:
        event->offset = take_number(&parser->line, "OFFSET");
        break;
    case EVENT_SAMPLE:
    case EVENT_KERNEL:
        take_counts(parser, event);
        break;
    case EVENT_LAYOUT:
        event->offset = take_number(&parser->line, "HEADER");
        event->bytes = take_number(&parser->line, "POINTER");
        break;
    case EVENT_NOTE:
        *event = take_name(parser, kind);
        break;
    default:
        break;
    }
}

static void parse_line(struct parser *parser)
{
    int keyword = take_keyword(parser);
    if (keyword == EVENT_CLASS) {
        declare_class(parser);
    } else if (keyword == KEYWORD_AS) {
        choose_class(parser);
    } else {
        struct event event = {.kind = keyword};
        take_operands(parser, &event);
        if (at_line_end(parser->line.rest))
            emit(&parser->line, &event);
    }
    if (!at_line_end(parser->line.rest))
        refuse(&parser->line, "unexpected '%.*s' at the end of a '%s' line",
               quoted_length(parser->line.rest), parser->line.rest, keywords[keyword]);
}

void read_text_trace(struct input *input, event_consumer *consume, void *context)
{
    struct parser parser = {.line = line_reader_start(input, consume, context)};
    while (next_line(&parser.line))
        parse_line(&parser);
    if (!parser.line.builder.rules.started)
        fail("%s: is empty or truncated: it holds no events", input->name);

    builder_free(&parser.line.builder);
    number_map_free(&parser.objects);
    number_map_free(&parser.classes);
}
