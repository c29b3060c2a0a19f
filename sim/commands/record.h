/* What `record` shares with `study`. */
#ifndef SIM_COMMANDS_RECORD_H
#define SIM_COMMANDS_RECORD_H

#include "sim/commands/command.h"
#include "traces/recording/record.h"

struct record_request {
    struct recording recording;
    char *start, *stop;
};

#define RECORD_OPTIONS(request)                                                                    \
    TEXT_OPTION("start", 0, &(request).start, "WHEN",                                              \
                "Measure from SIGUSR1, SIGUSR2, or a delay such as 30s"),                          \
        TEXT_OPTION("stop", 0, &(request).stop, "WHEN",                                            \
                    "Measure until such a signal, or for so long"),                                \
        TEXT_OPTION("process", 0, &(request).recording.process_name, "NAME",                       \
                    "Keep this program's trace (default: the one that allocates most)"),           \
        TEXT_OPTION("others", 0, &(request).recording.others_folder, "DIR",                        \
                    "Keep the other processes' traces here"),                                      \
        NUMBER_OPTION("warmup", 0, &(request).recording.warmup_runs,                               \
                      "Run a Java program N times first, in the same VM")

/* Refuses a command that cannot be recorded, as far as that shows without running it. */
const struct recording *prepare_recording(struct record_request *request, char **command);

#endif
