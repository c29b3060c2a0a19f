#include "traces/writer/guard.h"

#include "support/fail.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static _Thread_local struct guard {
    jmp_buf escape;
    char *error;
    bool holds_signals;
    sigset_t held, earlier_mask;
} guard;

void fail_with(enum exit_status status, const char *format, ...)
{
    (void)status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(guard.error, ERROR_BYTES, format, arguments);
    va_end(arguments);
    longjmp(guard.escape, 1);
}

void hold_write_signals(void)
{
    if (guard.holds_signals)
        return;
    guard.holds_signals = true;
    sigemptyset(&guard.held);
    sigaddset(&guard.held, SIGPIPE);
    sigaddset(&guard.held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &guard.held, &guard.earlier_mask);
}

/* Only a write that failed has raised one; any other is the host's. */
static void release_signals(bool has_failed)
{
    if (has_failed)
        sigtimedwait(&guard.held, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &guard.earlier_mask, NULL);
    guard.holds_signals = false;
}

bool attempt(void (*action)(void *context), void *context, char error[ERROR_BYTES])
{
    guard.error = error;
    if (setjmp(guard.escape) == 0)
        action(context);
    if (guard.holds_signals)
        release_signals(*error);
    return !*error;
}
