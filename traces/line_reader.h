/* What the readers of all formats with an event a line share: words in, sound events out, and
 * errors that name the line. */
#ifndef TRACES_LINE_READER_H
#define TRACES_LINE_READER_H

#include "support/scan.h"
#include "traces/builder.h"

struct line_reader {
    struct input *input;
    char *rest; /* of the current line, at a word or at its end */
    struct trace_builder builder;
};

#define refuse(line, ...) input_fail_at_line((line)->input, __VA_ARGS__)

struct line_reader line_reader_start(struct input *input, event_consumer *consume, void *context);

/* Of the word at `rest`. */
[[noreturn]] void refuse_number(const struct line_reader *line, unsigned base, const char *role);

/* Passes over blank lines and comments. Returns false at the end. */
static inline bool next_line(struct line_reader *line)
{
    for (char *text; (text = input_line(line->input));) {
        line->rest = skip_blanks(text);
        if (!at_line_end(line->rest))
            return true;
    }
    return false;
}

static inline __attribute__((always_inline)) uint64_t take_in_base(struct line_reader *line,
                                                                   unsigned base, const char *role)
{
    uint64_t value;
    char *end = scan_number(line->rest, base, &value);
    if (!end || !at_word_end(end))
        refuse_number(line, base, role);
    line->rest = skip_blanks(end);
    return value;
}

static inline uint64_t take_number(struct line_reader *line, const char *role)
{
    return take_in_base(line, 10, role);
}

static inline uint64_t take_hexadecimal(struct line_reader *line, const char *role)
{
    return take_in_base(line, 16, role);
}

static inline uint32_t narrow(const struct line_reader *line, uint64_t value, const char *role)
{
    if (value >= UINT32_MAX)
        refuse(line, "%s is %lu; the limit is %u", role, value, UINT32_MAX - 1);
    return value;
}

static inline uint32_t take_small_number(struct line_reader *line, const char *role)
{
    return narrow(line, take_number(line, role), role);
}

static inline void emit(struct line_reader *line, const struct event *event)
{
    builder_add(&line->builder, event);
}

#endif
