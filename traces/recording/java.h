/* What the recording of a `java` command needs. */
#ifndef TRACES_RECORDING_JAVA_H
#define TRACES_RECORDING_JAVA_H

#include "traces/recording/java_command.h"

/* Whether the program, with links followed, is a Java launcher. */
gboolean is_java(const char *program);

/* Each returns null, or why the command cannot be recorded, which the caller frees. */
char *why_flags_conflict(const struct java_command *command);
char *why_vm_is_refused(const char *program, long *version);

/* The flag that chooses another collector than the recording's, or null. */
const char *replaced_collector(const struct java_command *command);

/* Whether the command has the recording's flags already, as when a Java launcher restarts. */
gboolean has_vm_flags(char **words);

/* Adds the command's arguments, with the recording's flags placed so that they override its own. It
 * may change the environment. */
void add_java_arguments(GStrvBuilder *words, const struct java_command *command, long version,
                        const char *agent_options);

#endif
