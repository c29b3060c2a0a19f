#include "traces/recording/signals.h"

#include "support/fail.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { WITNESS_MILLISECONDS = 100 };

static sigset_t ignored, blocked; /* as heapsim was started */

/* The pipes of an idle `cat` in heapsim's process group. Nothing in a signal says whether it was
 * sent to the group, but if it was, this process dies of it. */
static int witness[2];

bool is_interruption(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

void restore_signals(void)
{
    for (int number = 1; number < NSIG; number++) { /* GLib resets some, which would undo nohup */
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 &&
            sigismember(&ignored, number) != (action.sa_handler == SIG_IGN))
            signal(number, sigismember(&ignored, number) ? SIG_IGN : SIG_DFL);
    }
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static void prepare_witness(void *unused)
{
    (void)unused;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    restore_signals();
}

static void start_witness(void)
{
    GError *error = NULL;
    if (!g_spawn_async_with_pipes(
            NULL, (char *[]){"/bin/cat", NULL}, NULL,
            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
            prepare_witness, NULL, NULL, &witness[0], &witness[1], NULL, &error))
        fail("cannot start the recorder: %s", error->message);
}

static void dismiss_witness(void)
{
    close(witness[0]);
    close(witness[1]);
}

int take_over_signals(const struct window *window)
{
    sigset_t taken;
    sigemptyset(&ignored);
    sigemptyset(&taken);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&ignored, number);
        if (number == SIGCHLD || number == window->ends[BEFORE_WINDOW].signal ||
            number == window->ends[IN_WINDOW].signal ||
            (is_interruption(number) && !sigismember(&ignored, number)))
            sigaddset(&taken, number);
    }
    /* A warning that nobody reads must not end the program, and its status must not be discarded.
     */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &taken, &blocked);
    int descriptor = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0)
        fail("cannot watch for signals: %s", g_strerror(errno));
    start_witness();
    return descriptor;
}

int next_signal(int descriptor, bool *reached_group)
{
    struct signalfd_siginfo signal;
    if (read(descriptor, &signal, sizeof signal) != sizeof signal)
        return 0;
    if (is_interruption((int)signal.ssi_signo)) {
        *reached_group = poll(&(struct pollfd){witness[1], POLLIN}, 1, WITNESS_MILLISECONDS) > 0 ||
                         signal.ssi_code == SI_KERNEL;
        dismiss_witness();
        start_witness();
    }
    return (int)signal.ssi_signo;
}

void close_signals(int descriptor)
{
    dismiss_witness();
    close(descriptor);
    restore_signals();
}
