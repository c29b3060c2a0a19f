/* Runs a program under one of the recorder's Valgrind tools, and writes what the tool sends. */
#ifndef TRACES_RECORD_H
#define TRACES_RECORD_H

#include <glib.h>

struct recording {
    const char *source; /* "native" or "java", which also names the tool */
    GPtrArray *options; /* for Valgrind */
    GPtrArray *command; /* the program and its arguments; null-terminated */
    GPtrArray *notes;   /* "KEY VALUE" */
    char **environment;
};

/* The path of one of the recorder's own files. */
char *recorder_file(const char *name);

/* Returns the program's exit status, or 128 plus the signal that ended it. Frees what `recording`
 * holds. */
int record(struct recording *recording, const char *trace_path);

#endif
