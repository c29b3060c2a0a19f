#include "traces/read.h"

#include "support/fail.h"
#include "support/scan.h"
#include "traces/binary_scan.h"
#include "traces/binary_writer.h"
#include "traces/importers/formats.h"
#include "traces/text_reader.h"

#include <glib.h>

enum { TEXT, BINARY };

const struct trace_format trace_formats[] = {
    [TEXT] = {"text", "one event a line, plain or gzipped", read_text_trace},
    [BINARY] = {"binary", "compressed, checksummed blocks (.hst)", read_binary_trace},
    {"garcosim", "GarCoSim's TraceFileSim and TraceFileGen", read_garcosim, claims_garcosim},
    {"et1", "Elephant Tracks 1, in hexadecimal", read_et1, claims_et1},
    {"et3", "Elephant Tracks 3 and QTR, in decimal", read_et3, claims_et3},
    {"rep", "the malloc lab's .rep files", read_rep, claims_rep},
    {"mtrace", "glibc's mtrace", read_mtrace, claims_mtrace},
    {"heaptrack", "heaptrack, raw or interpreted", read_heaptrack, claims_heaptrack},
    {0},
};

/* What no format claims is text, whose reader then says what is wrong with it. */
static const struct trace_format *detect_format(struct input *input)
{
    if (is_binary_trace(input))
        return &trace_formats[BINARY];
    g_auto(GStrv) preview = input_preview(input);
    char **first = preview;
    while (*first && at_line_end(*first))
        first++;
    for (const struct trace_format *format = trace_formats; *first && format->name; format++)
        if (format->claims && format->claims(input, *first))
            return format;
    return &trace_formats[TEXT];
}

const struct trace_format *choose_trace_format(struct input *input, const char *name)
{
    if (!name)
        return detect_format(input);
    for (const struct trace_format *format = trace_formats; format->name; format++)
        if (g_ascii_strcasecmp(format->name, name) == 0)
            return format;
    fail_usage("unknown format '%s'; 'heapsim list' names the formats", name);
}

struct conversion {
    struct binary_writer *writer;
    GString *notes;
};

static void add_event(void *context, const struct event *event)
{
    struct conversion *conversion = context;
    if (event->kind == EVENT_NOTE)
        g_string_append_printf(conversion->notes, "%.*s\n", (int)event->bytes,
                               (const char *)event->data);
    binary_writer_add(conversion->writer, event);
}

char *convert_trace(const struct trace_format *format, struct input *input, struct output *output)
{
    struct conversion conversion = {binary_writer_open(output), g_string_new("")};
    format->read(input, add_event, &conversion);
    if (input->damage) {
        g_autofree char *note = g_strconcat("partial ", input->damage, NULL);
        add_event(&conversion,
                  &(struct event){.kind = EVENT_NOTE, .data = note, .bytes = strlen(note)});
    }
    binary_writer_close(conversion.writer);
    return g_string_free(conversion.notes, FALSE);
}
