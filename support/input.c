#include "support/input.h"

#include "support/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { PIECE_BYTES = 1 << 17 };

struct input input_attach(int descriptor, const char *name)
{
    struct input input = {.name = name, .file = descriptor < 0 ? NULL : gzdopen(descriptor, "rb")};
    if (!input.file)
        fail("cannot open %s: %s", name, g_strerror(errno));
    gzbuffer(input.file, PIECE_BYTES / 2);
    return input;
}

struct input input_open(const char *path)
{
    if (g_str_equal(path, "-"))
        return input_attach(dup(STDIN_FILENO), "standard input");
    return input_attach(open(path, O_RDONLY | O_CLOEXEC), path);
}

void input_close(struct input *input)
{
    gzclose(input->file);
    g_free(input->buffer);
}

void input_rewind(struct input *input)
{
    if (gzrewind(input->file) != 0)
        fail("cannot read %s twice: %s", input->name, g_strerror(errno));
}

static void check_stream(struct input *input)
{
    int code;
    gzerror(input->file, &code);
    if (code == Z_ERRNO)
        fail("cannot read %s: %s", input->name, g_strerror(errno));
    if (code != Z_OK)
        fail("%s: the gzip data is %s near byte %ld", input->name,
             code == Z_BUF_ERROR ? "truncated" : "damaged", (long)gzoffset(input->file));
}

int input_peek(struct input *input)
{
    int byte = gzgetc(input->file);
    check_stream(input);
    return byte < 0 ? byte : gzungetc(byte, input->file);
}

size_t input_read(struct input *input, void *data, size_t bytes)
{
    size_t count = gzfread(data, 1, bytes, input->file);
    check_stream(input);
    return count;
}

void input_fail_at_line(const struct input *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail("%s: line %lu: %s", input->name, input->line_number, cause);
}

/* A carriage return is a blank before a line feed, and else ends its line. */
static void unify_line_endings(struct input *input, char *from)
{
    while ((from = memchr(from, '\r', input->end - from))) {
        int following = from + 1 < input->end ? from[1] : input_peek(input);
        *from++ = following == '\n' ? ' ' : '\n';
    }
}

static void refuse_zero_bytes(struct input *input, const char *from)
{
    const char *zero = memchr(from, 0, input->end - from);
    if (!zero)
        return;
    for (; from < zero; from++)
        input->line_number += *from == '\n';
    input_fail_at_line(input, "has a zero byte: the file is damaged, binary or UTF-16, not UTF-8");
}

/* Reads on after an unfinished line. At the end, finishes it, or returns false if there is none. */
static bool read_ahead(struct input *input)
{
    size_t kept = input->end - input->next;
    char *fresh = input->buffer + kept;
    memmove(input->buffer, input->next, kept);
    input->next = input->buffer;
    input->end = fresh + input_read(input, fresh, PIECE_BYTES);
    if (input->end == fresh && kept)
        *input->end++ = '\n';
    unify_line_endings(input, fresh);
    refuse_zero_bytes(input, fresh);
    return input->end > input->next;
}

char *input_line(struct input *input)
{
    if (!input->buffer)
        input->buffer = input->next = input->end = g_malloc0(MAX_LINE_BYTES + PIECE_BYTES);
    input->line_number++;
    for (;;) {
        char *line = input->next;
        char *ending = memchr(line, '\n', input->end - line);
        if ((ending ? ending : input->end) - line > MAX_LINE_BYTES)
            input_fail_at_line(input, "is longer than the limit of %d bytes", MAX_LINE_BYTES);
        if (ending) {
            *ending = 0;
            input->next = ending + 1;
            /* Not only on line 1: joining files carries their marks along. */
            bool marked = line[0] == BYTE_ORDER_MARK[0] && g_str_has_prefix(line, BYTE_ORDER_MARK);
            return marked ? line + strlen(BYTE_ORDER_MARK) : line;
        }
        if (!read_ahead(input))
            return NULL;
    }
}
