/* An input file, plain or packed by gzip or zstd, read in pieces or in lines. */
#ifndef SUPPORT_INPUT_H
#define SUPPORT_INPUT_H

#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

#define MAX_LINE_BYTES (1 << 20)

struct input {
    const char *name; /* for messages */
    gzFile file;
    struct unpacker *unpacker; /* null unless the file is zstd's */
    uint64_t line_number;
    char *buffer, *next, *end; /* lines read ahead */
    bool ends_inside_line;
    bool salvages;                     /* damage then ends the input, and not the program */
    char *damage;                      /* what did so */
    struct reading_progress *progress; /* null unless a binary trace's reader is to tell of it */
};

/* "-" is standard input. */
struct input input_open(const char *path);

/* Takes over the descriptor, and reads from its current position. */
struct input input_attach(int descriptor, const char *name);

void input_close(struct input *input);
void input_rewind(struct input *input);

/* The next byte, not consumed, or -1 at the end. */
int input_peek(struct input *input);

/* Returns less than `bytes` only at the end. */
size_t input_read(struct input *input, void *data, size_t bytes);

/* The next line, or null at the end. It has no byte-order mark and no line ending of any
 * convention, may be changed, and lasts until the next call. */
char *input_line(struct input *input);

/* A copy of the whole lines, up to 1,000, in the first 128 KB, with no blanks around them. Call it
 * before input_line, which will still return them. */
char **input_preview(struct input *input);

/* Takes over `cause`. Returns only if the input is being salvaged. */
void input_report_damage(struct input *input, char *cause);

[[noreturn]] void input_fail_at_line(const struct input *input, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

#endif
