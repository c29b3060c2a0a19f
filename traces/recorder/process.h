/* What the recorded process does that a trace cannot follow: fork, exec, and more threads than
 * Valgrind has room for. Each ends in a warning or an error that names it. */
#ifndef TRACES_RECORDER_PROCESS_H
#define TRACES_RECORDER_PROCESS_H

#include "traces/recorder/system.h"

/* Tells Valgrind what this needs, before the options are read. */
void process_configure(void);

void process_before_call(UInt call, const UWord *arguments);
void process_after_call(UInt call);

/* Notes the child processes, and warns if there were any. */
void report_forks(void);

#endif
