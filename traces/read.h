/* Reads a trace of any format as a stream of sound events. */
#ifndef TRACES_READ_H
#define TRACES_READ_H

#include "support/files.h"
#include "support/input.h"
#include "traces/event.h"

typedef void event_consumer(void *context, const struct event *event);

struct trace_format {
    const char *name;
    const char *summary;
    void (*read)(struct input *input, event_consumer *consume, void *context);
    /* Given the first line that is not blank or a comment. No two formats claim the same file. */
    bool (*claims)(struct input *input, const char *first_line);
};

/* Ends with a null name. */
extern const struct trace_format trace_formats[];

/* The format of that name or, if `name` is null, the one that the input starts like. */
const struct trace_format *choose_trace_format(struct input *input, const char *name);

/* Writes the input as a binary trace. The caller commits the output, and frees the result: the
 * trace's notes, a line each. */
char *convert_trace(const struct trace_format *format, struct input *input, struct output *output);

#endif
