#include "traces/writer/signals.h"

#include <signal.h>
#include <time.h>

static thread_local struct {
    bool are_held;
    sigset_t held, earlier_mask;
} signals;

void hold_write_signals(void)
{
    if (signals.are_held)
        return;
    signals.are_held = true;
    sigemptyset(&signals.held);
    sigaddset(&signals.held, SIGPIPE);
    sigaddset(&signals.held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals.held, &signals.earlier_mask);
}

/* Only a write that failed has raised one; any other is the host's. */
static void release_signals(bool has_failed)
{
    if (has_failed)
        sigtimedwait(&signals.held, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &signals.earlier_mask, NULL);
    signals.are_held = false;
}

bool attempt_writes(void (*action)(void *context), void *context, char error[ERROR_BYTES])
{
    bool is_done = attempt(action, context, error);
    if (signals.are_held)
        release_signals(!is_done);
    return is_done;
}
