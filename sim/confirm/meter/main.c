/* meter COMMAND...
 *
 * Runs a command until all its processes have ended, and reports what they used. A child's peak
 * resident size starts from its parent's, so the parent is this small program and not heapsim.
 * Any signal to stop, and heapsim's death, kill every process of the command. */
#include "sim/confirm/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* Those that were ignored, as under nohup, stay so. SIGUSR1 tells of heapsim's death. */
static sigset_t awaited_signals(void)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGUSR1);
    for (size_t index = 0; index < sizeof stops / sizeof *stops; index++) {
        struct sigaction inherited;
        sigaction(stops[index], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN)
            sigaddset(&set, stops[index]);
    }
    return set;
}

/* The children of each that dies become this process's, so repeating it reaches them all. */
static void kill_children(void)
{
    FILE *list = fopen("/proc/thread-self/children", "re");
    /* NOLINTNEXTLINE(*string-to-number-conversion): the kernel wrote them */
    for (int child; list && fscanf(list, "%d", &child) == 1;)
        kill(child, SIGKILL);
    if (list)
        fclose(list);
}

/* Returns how the first ended. */
static int await_processes(pid_t first, const sigset_t *signals)
{
    int first_ending = 0;
    for (bool is_stopping = false;;) {
        int ending;
        pid_t child = waitpid(-1, &ending, WNOHANG);
        if (child < 0)
            return first_ending;
        if (child == first)
            first_ending = ending;
        if (child)
            continue;
        if (is_stopping)
            kill_children();
        int number = sigwaitinfo(signals, NULL);
        is_stopping |= number > 0 && number != SIGCHLD;
    }
}

static struct reading measure(char **command)
{
    sigset_t signals = awaited_signals(), inherited;
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, no child could be waited for */
    sigprocmask(SIG_BLOCK, &signals, &inherited);
    prctl(PR_SET_PDEATHSIG, SIGUSR1);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &inherited);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    pid_t first = 0;
    double start = seconds_now();
    struct reading reading = {0};
    reading.start_error = posix_spawnp(&first, command[0], NULL, &attributes, command, environ);
    reading.ending = await_processes(first, &signals);
    reading.elapsed_seconds = seconds_now() - start;

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    reading.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    reading.resident_bytes = (uint64_t)usage.ru_maxrss * 1024;
    return reading;
}

int main(int count, char **arguments)
{
    if (count < 2 || fcntl(READING_DESCRIPTOR, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("this program is run by `heapsim confirm`\n", stderr);
        return EXIT_FAILURE;
    }
    struct reading reading = measure(arguments + 1);
    return write(READING_DESCRIPTOR, &reading, sizeof reading) != sizeof reading;
}
