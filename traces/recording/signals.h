/* The signals that come while a command is recorded. They wait in a descriptor, so that none ends
 * heapsim before the trace is safe. */
#ifndef TRACES_RECORDING_SIGNALS_H
#define TRACES_RECORDING_SIGNALS_H

#include "traces/recording/window.h"

/* Returns the descriptor. It takes SIGCHLD, the window's signals, and those that interrupt a
 * program unless they were ignored, as under nohup. */
int take_over_signals(const struct window *window);

/* Returns 0 if none is waiting. `reached_group` says whether an interruption went to heapsim's
 * whole process group, as Ctrl-C does, so that the others there need no second one. */
int next_signal(int descriptor, bool *reached_group);

bool is_interruption(int number);

/* Leaves the signals as heapsim found them. A child calls this too, before it runs its program. */
void restore_signals(void);

void close_signals(int descriptor);

#endif
