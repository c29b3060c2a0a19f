/* What the program still holds at its end in ways that the trace has not followed: in live frames
 * and registers, and by unaligned pointers. Without these roots such blocks would pass for leaks.
 */
#ifndef TRACES_RECORDER_NATIVE_LAST_ROOTS_H
#define TRACES_RECORDER_NATIVE_LAST_ROOTS_H

#include "traces/recorder/system.h"

/* For a thread that calls `exit`. The frames that come after are full of stale pointers, left by
 * calls that have returned, which would hide leaks. */
void fix_frames_at_exit(ThreadId thread);

/* For a thread that ends only because the process does. */
void fix_frames(ThreadId thread);

/* Call with the log drained. */
void emit_last_roots(void);

/* Clears those roots again, for a program that goes on. */
void withdraw_last_roots(void);

#endif
