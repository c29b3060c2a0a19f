/* Parses a text trace, and turns its IDs, sites and classes into numbers that count up. */
#include "traces/text_reader.h"

#include "support/fail.h"
#include "support/number_map.h"
#include "traces/rules.h"
#include "traces/text_syntax.h"

struct parser {
    struct input *input;
    char *rest; /* of the current line, at a word or at its end */
    struct trace_rules rules;
    struct number_map objects, classes;
    GHashTable *sites;
    uint32_t next_class;
    event_consumer *consume;
    void *context;
};

#define refuse(parser, ...) input_fail_at_line((parser)->input, __VA_ARGS__)

static void emit(struct parser *parser, const struct event *event)
{
    char *broken =
        is_sound_access(&parser->rules, event) ? NULL : trace_rules_apply(&parser->rules, event);
    if (broken)
        refuse(parser, "%s", broken);
    parser->consume(parser->context, event);
}

static int take_keyword(struct parser *parser)
{
    uint64_t word = 0; /* its letters as they would lie in memory */
    unsigned length = 0;
    for (; length < sizeof word && !at_word_end(parser->rest + length); length++)
        word |= (uint64_t)(uint8_t)(parser->rest[length] | 0x20) << 8 * length;
    for (int keyword = 0; keyword < EVENT_KINDS; keyword++) {
        if (memcmp(&word, keywords[keyword], sizeof word) == 0) {
            parser->rest = skip_blanks(parser->rest + length);
            return keyword;
        }
    }
    refuse(parser, "unknown event '%.*s'", quoted_length(parser->rest), parser->rest);
}

static bool take_word(struct parser *parser, const char *word)
{
    size_t length = strlen(word);
    if (g_ascii_strncasecmp(parser->rest, word, length) != 0 || !at_word_end(parser->rest + length))
        return false;
    parser->rest = skip_blanks(parser->rest + length);
    return true;
}

static inline uint64_t take_number(struct parser *parser, const char *role)
{
    uint64_t value;
    char *end = scan_number(parser->rest, 10, &value);
    if (end && at_word_end(end)) {
        parser->rest = skip_blanks(end);
        return value;
    }
    if (at_line_end(parser->rest))
        refuse(parser, "%s is missing", role);
    refuse(parser, "%s is '%.*s', not a decimal or 0x number of at most 64 bits", role,
           quoted_length(parser->rest), parser->rest);
}

static uint32_t take_small_number(struct parser *parser, const char *role)
{
    uint64_t value = take_number(parser, role);
    if (value >= UINT32_MAX)
        refuse(parser, "%s is %lu; the limit is %u", role, value, UINT32_MAX - 1);
    return value;
}

static uint32_t take_object(struct parser *parser, const char *role, bool may_be_null)
{
    const char *text = parser->rest;
    uint64_t id = take_number(parser, role);
    uint32_t object = id ? number_map_get(&parser->objects, id) : 0;
    if (!object && (id || !may_be_null))
        refuse(parser, "unknown %s %.*s: no 'new' has that ID", role, quoted_length(text), text);
    return object;
}

static void take_target(struct parser *parser, struct event *event)
{
    event->target = take_object(parser, "TARGET", true);
    if (!at_line_end(parser->rest))
        event->interior = take_small_number(parser, "INTERIOR");
}

/* The rest of the line, less its comment, escapes and trailing blanks. */
static struct event take_name(struct parser *parser, enum event_kind kind)
{
    char *name = parser->rest;
    char *end = name;
    for (char *at = name; *at; at++) {
        if (starts_hash_word(name, at) && *at++ == '#')
            break;
        *end++ = *at;
    }
    while (end > name && is_blank(end[-1]))
        end--;
    *end = 0;
    parser->rest = end;
    if (end - name > MAX_TEXT_BYTES)
        refuse(parser, "a name exceeds the limit of %d bytes", MAX_TEXT_BYTES);
    return (struct event){.kind = kind, .data = name, .bytes = end - name};
}

static uint32_t take_site(struct parser *parser)
{
    struct event name = take_name(parser, EVENT_SITE);
    uint32_t site =
        name.bytes ? GPOINTER_TO_UINT(g_hash_table_lookup(parser->sites, name.data)) : 0;
    if (name.bytes && !site) {
        emit(parser, &name);
        site = parser->rules.site_count;
        g_hash_table_insert(parser->sites, g_strdup(name.data), GUINT_TO_POINTER(site));
    }
    return site;
}

static void take_allocation(struct parser *parser, struct event *event)
{
    uint64_t id = take_number(parser, "ID");
    if (!id)
        refuse(parser, "ID 0 means null and cannot be allocated");
    event->bytes = take_number(parser, "BYTES");
    if (event->kind == EVENT_REALLOC)
        event->target = take_object(parser, "OLD", true);
    event->kind = event->target ? EVENT_REALLOC : EVENT_NEW;
    event->site = take_site(parser);
    event->class_number = parser->next_class;
    event->object = parser->rules.clock + 1;
    parser->next_class = 0;
    number_map_set(&parser->objects, id, event->object);
}

static void declare_class(struct parser *parser)
{
    uint64_t number = take_number(parser, "CLASS");
    g_autofree struct object_class *class = g_malloc0(MAX_TEXT_BYTES);
    struct event event = {.kind = EVENT_CLASS, .data = class, .bytes = sizeof *class};
    class->zeroed = take_word(parser, "zeroed");
    class->alignment = take_word(parser, "align") ? take_small_number(parser, "the alignment") : 0;
    bool has_pointers = take_word(parser, "pointers");
    while (has_pointers && g_ascii_isdigit(*parser->rest)) {
        event.bytes += sizeof(uint32_t);
        if (event.bytes > MAX_TEXT_BYTES)
            refuse(parser, "a class exceeds the limit of %u pointer fields", class->pointer_count);
        class->pointer_offsets[class->pointer_count++] = take_small_number(parser, "OFFSET");
    }
    class->pointer_array =
        take_word(parser, "array") ? take_small_number(parser, "OFFSET") : NO_POINTER_ARRAY;
    number_map_set(&parser->classes, number, parser->rules.class_reaches.count);
    emit(parser, &event);
}

static void choose_class(struct parser *parser)
{
    uint64_t number = take_number(parser, "CLASS");
    parser->next_class = number_map_get(&parser->classes, number);
    if (!parser->next_class)
        refuse(parser, "unknown class %lu: no 'class' line has that number", number);
}

static struct event take_event(struct parser *parser, enum event_kind kind)
{
    struct event event = {.kind = kind};
    switch (kind) {
    case EVENT_LOAD:
    case EVENT_STORE:
    case EVENT_LINK:
    case EVENT_FORGET:
        event.object = take_object(parser, "ID", false);
        event.offset = take_number(parser, "OFFSET");
        if (kind == EVENT_LINK)
            take_target(parser, &event);
        else if (kind != EVENT_FORGET)
            event.bytes = take_number(parser, "BYTES");
        break;
    case EVENT_ROOT:
        event.number = take_number(parser, "SLOT");
        take_target(parser, &event);
        break;
    case EVENT_USE:
    case EVENT_FREE:
        event.object = take_object(parser, "ID", false);
        break;
    case EVENT_NEW:
    case EVENT_REALLOC:
        take_allocation(parser, &event);
        break;
    case EVENT_THREAD:
    case EVENT_WORK:
        event.number = take_number(parser, kind == EVENT_WORK ? "INSTRUCTIONS" : "N");
        break;
    case EVENT_LAYOUT:
        event.offset = take_number(parser, "HEADER");
        event.bytes = take_number(parser, "POINTER");
        break;
    case EVENT_NOTE:
        return take_name(parser, kind);
    default:
        break;
    }
    return event;
}

static void parse_line(struct parser *parser)
{
    int keyword = take_keyword(parser);
    if (keyword == EVENT_CLASS) {
        declare_class(parser);
    } else if (keyword == KEYWORD_AS) {
        choose_class(parser);
    } else {
        struct event event = take_event(parser, keyword);
        if (at_line_end(parser->rest))
            emit(parser, &event);
    }
    if (!at_line_end(parser->rest))
        refuse(parser, "unexpected '%.*s' at the end of a '%s' line", quoted_length(parser->rest),
               parser->rest, keywords[keyword]);
}

void read_text_trace(struct input *input, event_consumer *consume, void *context)
{
    struct parser parser = {.input = input,
                            .rules = trace_rules_start(),
                            .sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .consume = consume,
                            .context = context};
    for (char *line; (line = input_line(input));) {
        parser.rest = skip_blanks(line);
        if (!at_line_end(parser.rest))
            parse_line(&parser);
    }
    if (!parser.rules.started)
        fail("%s: is empty or truncated: it holds no events", input->name);

    trace_rules_free(&parser.rules);
    number_map_free(&parser.objects);
    number_map_free(&parser.classes);
    g_hash_table_destroy(parser.sites);
}
