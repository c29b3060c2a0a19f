#include "support/interruptions.h"

#include <glib.h>
#include <signal.h>

static volatile sig_atomic_t interruption, listener;

static void note_signal(int number, siginfo_t *origin, void *context)
{
    (void)context;
    interruption = number;
    if (listener && origin->si_code != SI_KERNEL) /* a terminal has sent it there already */
        kill(listener, number);
}

static void handle_with(const struct sigaction *action)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++) {
        struct sigaction inherited;
        sigaction(numbers[index], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[index], action, NULL);
    }
}

void defer_interruptions(pid_t child)
{
    listener = child;
    handle_with(
        &(struct sigaction){.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_RESTART});
}

bool is_interrupted(void)
{
    return interruption;
}

void allow_interruptions(void)
{
    handle_with(&(struct sigaction){.sa_handler = SIG_DFL});
    if (interruption)
        raise(interruption);
}
