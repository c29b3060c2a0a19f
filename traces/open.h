/* A trace of any format, opened for passes that need it binary and more than once. */
#ifndef TRACES_OPEN_H
#define TRACES_OPEN_H

#include "support/input.h"

enum { CHECKSUM_LETTERS = 32 };

struct trace_file {
    const char *name;
    int descriptor; /* of a regular file: a pipe is converted into one as it is opened */
};

struct trace_file trace_file_open(const char *path);
void trace_file_close(struct trace_file *trace);

/* Of the file's bytes, as `xxh128sum` prints it. */
void trace_file_checksum(const struct trace_file *trace, char checksum[CHECKSUM_LETTERS + 1]);

struct input trace_file_as_binary(struct trace_file *trace);

#endif
