/* The life of a recorded process: its window of measurement, its forks and execs, and its end. */
#ifndef TRACES_RECORDER_PROCESS_H
#define TRACES_RECORDER_PROCESS_H

#include "traces/recorder/channel.h"
#include "traces/recorder/system.h"

/* It follows the phase that heapsim asks for, whenever a thread stops running. */
extern enum window_phase window_phase;

ALWAYS_INLINE bool is_measuring(void)
{
    return window_phase == IN_WINDOW;
}

/* Tells Valgrind what this needs, before the options are read. */
void process_configure(void);

void process_start(Int socket);

/* Gives the program the argv[0] that its parent chose, before its first instruction. */
void restore_program_name(ThreadId thread, const HChar *name);

/* Call with the log drained. */
void follow_window(void);

void process_before_call(UInt call, const UWord *arguments);
void process_after_call(UInt call);

/* Ends the trace, or tells heapsim why there is none. */
void finish_trace(void);

#endif
