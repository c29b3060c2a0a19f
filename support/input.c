#include "support/input.h"

#include "support/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>
#include <zstd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { PIECE_BYTES = 1 << 17, PREVIEW_LINES = 1000 };

/* That of `zstd --long=31`. Unasked, the library refuses windows above 2^27 bytes. */
enum { LARGEST_WINDOW_LOG = 31 };

struct unpacker {
    ZSTD_DStream *stream;
    ZSTD_inBuffer packed;
    bool inside_frame;
    bool has_peeked;
    unsigned char peeked;
    char piece[PIECE_BYTES];
};

void input_report_damage(struct input *input, char *cause)
{
    if (!input->salvages)
        fail("%s: %s", input->name, cause);
    if (input->damage)
        g_free(cause); /* it follows from the first */
    else
        input->damage = cause;
}

/* What came before a truncation is sound. What came before a wrong checksum may not be. */
static void check_stream(struct input *input)
{
    int code;
    gzerror(input->file, &code);
    if (code == Z_ERRNO)
        fail("cannot read %s: %s", input->name, g_strerror(errno));
    if (code == Z_BUF_ERROR)
        input_report_damage(input, g_strdup_printf("the gzip data is truncated near byte %ld",
                                                   (long)gzoffset(input->file)));
    else if (code != Z_OK)
        fail("%s: the gzip data is damaged near byte %ld", input->name,
             (long)gzoffset(input->file));
}

static size_t read_file(struct input *input, void *data, size_t bytes)
{
    size_t count = gzfread(data, 1, bytes, input->file);
    check_stream(input);
    return count;
}

/* pzstd starts its files with a skippable frame. */
static bool starts_like_zstd(struct input *input)
{
    unsigned char magic[4] = {0};
    int count = gzread(input->file, magic, sizeof magic);
    if (count < 0) /* a truncation waits until it is known whether to salvage */
        check_stream(input);
    for (int index = count; index > 0; index--)
        gzungetc(magic[index - 1], input->file);
    uint32_t number;
    memcpy(&number, magic, sizeof number);
    return number == ZSTD_MAGICNUMBER ||
           (number & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static size_t unpack(struct input *input, void *data, size_t bytes)
{
    struct unpacker *unpacker = input->unpacker;
    ZSTD_inBuffer *packed = &unpacker->packed;
    ZSTD_outBuffer unpacked = {data, bytes};
    if (unpacker->has_peeked && bytes) {
        ((unsigned char *)data)[unpacked.pos++] = unpacker->peeked;
        unpacker->has_peeked = false;
    }
    while (unpacked.pos < bytes) {
        if (packed->pos == packed->size)
            *packed =
                (ZSTD_inBuffer){unpacker->piece, read_file(input, unpacker->piece, PIECE_BYTES)};
        if (!packed->size && !unpacker->inside_frame)
            break;
        size_t before = unpacked.pos;
        size_t wanted = ZSTD_decompressStream(unpacker->stream, &unpacked, packed);
        if (ZSTD_isError(wanted))
            fail("%s: cannot unpack the zstd data near byte %ld: %s", input->name,
                 (long)gztell(input->file), ZSTD_getErrorName(wanted));
        unpacker->inside_frame = wanted > 0;
        if (!packed->size && unpacked.pos == before && wanted) {
            input_report_damage(input, g_strdup_printf("the zstd data is truncated at byte %ld",
                                                       (long)gztell(input->file)));
            unpacker->inside_frame = false;
        }
    }
    return unpacked.pos;
}

struct input input_attach(int descriptor, const char *name)
{
    struct input input = {.name = name, .file = descriptor < 0 ? NULL : gzdopen(descriptor, "rb")};
    if (!input.file)
        fail("cannot open %s: %s", name, g_strerror(errno));
    gzbuffer(input.file, PIECE_BYTES / 2);
    if (starts_like_zstd(&input)) {
        input.unpacker = g_new0(struct unpacker, 1);
        input.unpacker->stream = ZSTD_createDStream();
        ZSTD_DCtx_setParameter(input.unpacker->stream, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    }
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
    if (input->unpacker)
        ZSTD_freeDStream(input->unpacker->stream);
    g_free(input->unpacker);
    g_free(input->buffer);
    g_free(input->damage);
}

void input_rewind(struct input *input)
{
    if (gzrewind(input->file) != 0)
        fail("cannot read %s twice: %s", input->name, g_strerror(errno));
    if (input->unpacker) {
        ZSTD_initDStream(input->unpacker->stream);
        *input->unpacker = (struct unpacker){input->unpacker->stream};
    }
}

int input_peek(struct input *input)
{
    unsigned char byte;
    if (!input_read(input, &byte, 1))
        return -1;
    if (!input->unpacker)
        return gzungetc(byte, input->file);
    input->unpacker->has_peeked = true;
    input->unpacker->peeked = byte;
    return byte;
}

size_t input_read(struct input *input, void *data, size_t bytes)
{
    return input->unpacker ? unpack(input, data, bytes) : read_file(input, data, bytes);
}

void input_fail_at_line(const struct input *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail("%s: line %lu: %s%s", input->name, input->line_number, cause,
         input->ends_inside_line ? "; the file ends inside this line, so it may be truncated" : "");
}

/* A carriage return with no line feed after it becomes one. */
static void unify_line_endings(struct input *input, char *from)
{
    while ((from = memchr(from, '\r', input->end - from))) {
        int following = from + 1 < input->end ? from[1] : input_peek(input);
        *from++ = following == '\n' ? '\r' : '\n';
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

static void finish_last_line(struct input *input)
{
    input->ends_inside_line = !input->salvages;
    if (input->salvages) {
        input_report_damage(input,
                            g_strdup_printf("truncated inside line %lu", input->line_number));
        input->end = input->next;
    } else {
        *input->end++ = '\n';
    }
}

/* Reads on after an unfinished line. At the end, finishes it, or returns false if there is none. */
static bool read_ahead(struct input *input)
{
    size_t kept = input->end - input->next;
    char *fresh = input->buffer + kept;
    memmove(input->buffer, input->next, kept);
    input->next = input->buffer;
    input->end = fresh + input_read(input, fresh, PIECE_BYTES);
    unify_line_endings(input, fresh);
    refuse_zero_bytes(input, fresh);
    if (input->end == fresh && kept)
        finish_last_line(input);
    return input->end > input->next;
}

static void start_lines(struct input *input)
{
    input->buffer = input->next = input->end = g_malloc0(MAX_LINE_BYTES + PIECE_BYTES);
    input->line_number = 1; /* for messages */
    read_ahead(input);
    input->line_number = 0;
}

/* Not only on line 1: joining files carries their marks along. */
static char *skip_mark(char *line)
{
    bool marked = line[0] == BYTE_ORDER_MARK[0] && g_str_has_prefix(line, BYTE_ORDER_MARK);
    return marked ? line + strlen(BYTE_ORDER_MARK) : line;
}

char **input_preview(struct input *input)
{
    if (!input->buffer)
        start_lines(input);
    g_autofree char *text = g_strndup(input->next, input->end - input->next);
    char **lines = g_strsplit(skip_mark(text), "\n", PREVIEW_LINES + 1);
    guint count = g_strv_length(lines);
    if (count > PREVIEW_LINES || input->end - input->next == PIECE_BYTES)
        g_clear_pointer(&lines[count - 1], g_free);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return lines;
}

char *input_line(struct input *input)
{
    if (!input->buffer)
        start_lines(input);
    input->line_number++;
    for (;;) {
        char *line = input->next;
        char *ending = memchr(line, '\n', input->end - line);
        if ((ending ? ending : input->end) - line > MAX_LINE_BYTES)
            input_fail_at_line(input, "is longer than the limit of %d bytes", MAX_LINE_BYTES);
        if (ending) {
            if (ending > line && ending[-1] == '\r')
                ending[-1] = 0;
            *ending = 0;
            input->next = ending + 1;
            return skip_mark(line);
        }
        if (!read_ahead(input))
            return NULL;
    }
}
