/* Files that appear whole or not at all, and reads and writes that cannot fail quietly. */
#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include <stddef.h>
#include <stdio.h>

/* A file being written. Until output_commit, an earlier file at `path` is untouched, and a kill
 * leaves nothing behind. Devices and pipes are written directly. */
struct output {
    FILE *stream;
    char *path;
    char *staging_path; /* null if written directly */
};

struct output output_open(const char *path);
void output_commit(struct output *output);

/* A nameless read-write file in the temporary folder. Committing only closes it. */
struct output output_open_scratch(void);

void output_write(struct output *output, const void *data, size_t bytes);
void output_flush(struct output *output);

/* Refuses, as bad usage, an output that is the same file as an input. */
void refuse_same_file(const char *output_path, const char *input_path);

/* A file that was built or installed beside the running program. The caller frees the path. */
char *companion_path(const char *name);

#endif
