/* Keeps the signals of a failed write from ending the library's host. */
#ifndef TRACES_WRITER_SIGNALS_H
#define TRACES_WRITER_SIGNALS_H

#include "support/fail.h"

/* As `attempt`, and afterwards it lets go of any signals that the action held. */
bool attempt_writes(void (*action)(void *context), void *context, char error[ERROR_BYTES]);

/* Until the attempt ends, a broken pipe or a limit on file size is an error, and not a signal. */
void hold_write_signals(void);

#endif
