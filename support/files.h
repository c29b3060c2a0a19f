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
    bool is_optional;
};

struct output output_open(const char *path);
void output_commit(struct output *output);
void output_discard(struct output *output);

/* For files that belong together. None is replaced until all are on the disk. The last is absent
 * while the others are replaced, so it never stands beside files of another set. */
void output_commit_together(struct output *outputs, size_t count);

/* For a file that is only worth keeping. If it cannot be written, or the disk fills, it goes on as
 * a scratch file. Write it with output_write alone. */
struct output output_open_optional(const char *path);

/* A nameless read-write file in the temporary folder. Committing only closes it. */
struct output output_open_scratch(void);

void output_write(struct output *output, const void *data, size_t bytes);
void output_flush(struct output *output);

/* Makes it and those above it, if need be, and fails unless files can be made in it. */
void make_folder(const char *path);

/* Refuses, as bad usage, an output that is the same file as an input. "-" is standard input. */
void refuse_same_file(const char *output_path, const char *input_path);

/* The caller frees it. Links and ".." stay as they are, so it names the same file. */
char *absolute_path(const char *path);

/* The running program's own file. The caller frees the path. */
char *program_path(void);

/* A file that was built or installed beside the running program. The caller frees the path. */
char *companion_path(const char *name);

#endif
