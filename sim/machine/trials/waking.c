/* A task, and the time between two, are long enough that the cores of waiting threads go idle. */
#include "sim/machine/trials/trials.h"

#include <glib.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { WORKERS = 2, TASKS = 256, TASK_NANOSECONDS = 200000 };

struct gang {
    sem_t start, end;
    atomic_uint running;
    _Atomic int64_t task_end; /* 0 until the first worker wakes */
    bool is_dismissed;
};

static int64_t elapsed_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void keep_busy_until(int64_t end)
{
    while (elapsed_nanoseconds() < end)
        continue;
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore)) /* a signal has interrupted it */
        continue;
}

/* The workers share a task, so all end together, unless one wakes later than that. */
static void *work(void *shared)
{
    struct gang *gang = shared;
    for (wait_for(&gang->start); !gang->is_dismissed; wait_for(&gang->start)) {
        int64_t none = 0;
        atomic_compare_exchange_strong(&gang->task_end, &none,
                                       elapsed_nanoseconds() + TASK_NANOSECONDS);
        keep_busy_until(gang->task_end);
        if (!--gang->running)
            sem_post(&gang->end);
    }
    return NULL;
}

static void start_workers(struct gang *gang)
{
    gang->task_end = 0;
    gang->running = WORKERS;
    for (unsigned worker = 0; worker < WORKERS; worker++)
        sem_post(&gang->start);
}

static int shortest_first(const void *one, const void *other)
{
    return (*(const int64_t *)one > *(const int64_t *)other) -
           (*(const int64_t *)one < *(const int64_t *)other);
}

double time_waking(void)
{
    struct gang gang = {};
    GThread *threads[WORKERS];
    int64_t delays[TASKS];
    sem_init(&gang.start, false, 0);
    sem_init(&gang.end, false, 0);
    for (unsigned worker = 0; worker < WORKERS; worker++)
        threads[worker] = g_thread_new("worker", work, &gang);
    for (unsigned task = 0; task < TASKS; task++) {
        keep_busy_until(elapsed_nanoseconds() + TASK_NANOSECONDS);
        int64_t began = elapsed_nanoseconds();
        start_workers(&gang);
        wait_for(&gang.end);
        delays[task] = elapsed_nanoseconds() - began - TASK_NANOSECONDS;
    }
    gang.is_dismissed = true;
    start_workers(&gang);
    for (unsigned worker = 0; worker < WORKERS; worker++)
        g_thread_join(threads[worker]);
    sem_destroy(&gang.start);
    sem_destroy(&gang.end);
    qsort(delays, TASKS, sizeof *delays, shortest_first);
    int64_t median = delays[TASKS / 2];
    return (double)median;
}
