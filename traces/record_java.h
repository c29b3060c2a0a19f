/* Turns the recording of a `java` command into one by the Java tool. */
#ifndef TRACES_RECORD_JAVA_H
#define TRACES_RECORD_JAVA_H

#include "traces/record.h"

/* Whether the program, with links followed, is a Java launcher. */
gboolean is_java(const char *program);

/* The class, archive or source file that a `java` command runs; null if it names none. */
const char *java_program(char **command);

/* Adds the VM's flags, and refuses an unsupported VM or flags that conflict. */
void prepare_java(struct recording *recording, const char *program, int warmup_runs);

#endif
