#include "traces/read.h"

#include "support/fail.h"
#include "traces/binary_scan.h"
#include "traces/binary_writer.h"
#include "traces/text_reader.h"

#include <glib.h>

enum { TEXT, BINARY };

const struct trace_format trace_formats[] = {
    [TEXT] = {"text", "one event a line, plain or gzipped", read_text_trace},
    [BINARY] = {"binary", "compressed, checksummed blocks (.hst)", read_binary_trace},
    {0},
};

const struct trace_format *choose_trace_format(struct input *input, const char *name)
{
    if (!name)
        return &trace_formats[is_binary_trace(input) ? BINARY : TEXT];
    for (const struct trace_format *format = trace_formats; format->name; format++)
        if (g_ascii_strcasecmp(format->name, name) == 0)
            return format;
    fail_usage("unknown format '%s'; 'heapsim list' names the formats", name);
}

static void add_event(void *writer, const struct event *event)
{
    binary_writer_add(writer, event);
}

void convert_trace(const struct trace_format *format, struct input *input, struct output *output)
{
    struct binary_writer *writer = binary_writer_open(output);
    format->read(input, add_event, writer);
    binary_writer_close(writer);
}
