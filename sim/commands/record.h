/* What `record` shares with `study`. */
#ifndef SIM_COMMANDS_RECORD_H
#define SIM_COMMANDS_RECORD_H

#include "sim/commands/command.h"
#include "traces/record.h"

#define WARMUP_OPTION(variable)                                                                    \
    NUMBER_OPTION("warmup", 0, variable, "Run a Java program N times first, in the same VM")

/* Refuses a command that cannot be recorded, as far as that shows without running it. */
struct recording prepare_recording(char **command, int warmup_runs);

#endif
