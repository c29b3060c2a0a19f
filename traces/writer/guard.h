/* Keeps failures from ending the library's host. The code that the library shares with heapsim
 * reports them through fail_with, which here returns to `attempt`. */
#ifndef TRACES_WRITER_GUARD_H
#define TRACES_WRITER_GUARD_H

#include <stdbool.h>

enum { ERROR_BYTES = 1024 };

/* Calls the action. If that fails, returns false with the message in `error`, which was empty. */
bool attempt(void (*action)(void *context), void *context, char error[ERROR_BYTES]);

/* Until the attempt ends, a broken pipe or a limit on file size is an error, and not a signal. */
void hold_write_signals(void);

#endif
