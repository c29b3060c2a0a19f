/* One thread runs at a time, so the calls keep their order and nothing here needs a lock. */
#include "allocators/real/caller/caller.h"

#include <pthread.h>
#include <semaphore.h>

enum { STACK_BYTES = 1 << 20 };

struct thread {
    sem_t turn;
    pthread_t handle;
};

static struct thread *threads, *running;
static struct thread *ending; /* the library may still be emptying its caches */

static void await_turn(struct thread *self)
{
    while (sem_wait(&self->turn) != 0)
        continue;
    if (ending)
        pthread_join(ending->handle, NULL);
    ending = NULL;
    request(REQUEST_WATCH, 0);
}

static void *run_thread(void *self)
{
    await_turn(self);
    make_calls();
    return NULL;
}

/* Watched, because it calls calloc; but its instructions are in the trace already. */
static void start_thread(struct thread *thread)
{
    pthread_attr_t attributes;
    sem_init(&thread->turn, 0, 0);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    request(REQUEST_EXPECT_THREAD, 0);
    if (pthread_create(&thread->handle, &attributes, run_thread, thread) != 0)
        give_up("could not be given another thread");
    request(REQUEST_WAIVE, 0);
}

bool switch_thread(uint32_t number, bool ends)
{
    if (!threads) {
        request(REQUEST_LOOK_AWAY, 0);
        running = threads = reserve_table(sizeof *threads);
        sem_init(&running->turn, 0, 0);
        request(REQUEST_WATCH, 0);
    }
    struct thread *self = running;
    running = &threads[number];
    if (number && !running->handle)
        start_thread(running);

    request(REQUEST_LOOK_AWAY, 0);
    ending = ends ? self : NULL;
    sem_post(&running->turn);
    if (ends)
        request(REQUEST_WATCH, 0);
    else
        await_turn(self);
    return !ends;
}
