/* What the recording of a `java` command needs. */
#ifndef TRACES_RECORDING_JAVA_H
#define TRACES_RECORDING_JAVA_H

#include <glib.h>

#define NO_JAVA_WINDOW "a Java program has no --start or --stop; use --warmup"

/* Whether the program, with links followed, is a Java launcher. */
gboolean is_java(const char *program);

/* The class, archive or source file that a `java` command runs; null if it names none. */
const char *java_program(char **command);

/* Each returns null, or why the command cannot be recorded, which the caller frees. */
char *why_flags_conflict(char **command);
char *why_vm_is_refused(const char *program, long *version);

/* Adds the flags that recording gives the VM. They go before the command's own. */
void add_vm_flags(GStrvBuilder *words, long version, const char *warmup_runs);

#endif
