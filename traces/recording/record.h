/* Runs a command with each of its processes under one of the recorder's Valgrind tools, and keeps
 * the trace of one. */
#ifndef TRACES_RECORDING_RECORD_H
#define TRACES_RECORDING_RECORD_H

#include "traces/recording/window.h"

struct recording {
    char **command;
    int warmup_runs;
    struct window window;
    char *process_name;  /* null for any */
    char *others_folder; /* null to drop the other processes' traces */
};

enum { SIGNAL_STATUS = 128 };

struct outcome {
    int status;       /* the command's, or SIGNAL_STATUS plus the signal that ended it */
    bool was_stopped; /* by the user */
};

/* Refuses a command that cannot be recorded, as far as that shows without running it. */
void check_recording(const struct recording *recording);

struct outcome record(const struct recording *recording, const char *trace_path);

#endif
