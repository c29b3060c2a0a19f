/* memory SCENARIO: programs whose resident memory or leaks are known. Build with -fno-builtin and
 * -D_GNU_SOURCE. */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, MB = 1 << 20, HELD = 100, HELD_BYTES = 10000 };

static void *blocks[50000];
static void *volatile kept, *volatile first_block;

static void *write_pages(void *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += PAGE / 2)
        ((volatile char *)start)[offset] = 1;
    return start;
}

static void read_pages(const volatile char *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += PAGE)
        (void)start[offset];
}

static __attribute__((noinline)) void *take(size_t bytes)
{
    return write_pages(malloc(bytes), bytes);
}

static void *map(size_t bytes, int flags)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

static void fill(int count, size_t bytes)
{
    for (int index = 0; index < count; index++)
        blocks[index] = take(bytes);
}

static void empty(int count)
{
    for (int index = 0; index < count; index++)
        free(blocks[index]);
}

static sem_t job_done, may_quit;

static void *do_one_job(void *result)
{
    fill(2000, 4000);
    *(void **)result = take(4000);
    empty(2000);
    sem_post(&job_done);
    sem_wait(&may_quit);
    return NULL;
}

/* Each worker's arena keeps its 8 MB for as long as the worker lives. */
static void idle_pool(void)
{
    enum { WORKERS = 12 };
    static void *results[WORKERS];
    pthread_t workers[WORKERS];
    for (int index = 0; index < WORKERS; index++) {
        pthread_create(&workers[index], NULL, do_one_job, &results[index]);
        sem_wait(&job_done);
    }
    for (int index = 0; index < WORKERS; index++)
        sem_post(&may_quit);
    for (int index = 0; index < WORKERS; index++)
        pthread_join(workers[index], NULL);
}

/* jemalloc gives freed pages back over ten seconds. */
static void sleeper(void)
{
    fill(10000, 4000);
    empty(10000);
    for (int tenth = 0; tenth < 130; tenth++) {
        usleep(100000);
        for (int request = 0; request < 300; request++)
            free(take(40000));
    }
    free(take(40 * MB));
}

static void free_behind_a_pin(void)
{
    fill(20000, 2000);
    kept = take(2000);
    empty(20000);
}

static void untrimmed(void)
{
    free_behind_a_pin();
    free(take(40 * MB));
}

static void trimmed(void)
{
    free_behind_a_pin();
    malloc_trim(0);
    free(take(40 * MB));
}

/* Each block gets whole pages of its own. */
static void tuned(void)
{
    mallopt(M_MMAP_THRESHOLD, PAGE);
    mallopt(M_TOP_PAD, 0);
    fill(5000, PAGE);
}

static void discarded(void)
{
    char *first = kept = take(40 * MB);
    madvise(first + (-(uintptr_t)first & (PAGE - 1)), 40 * MB - PAGE, MADV_DONTNEED);
    blocks[0] = take(40 * MB);
}

static void freed_before_use(void)
{
    void *first = take(40 * MB);
    kept = malloc(40 * MB);
    free(first);
    write_pages(kept, 40 * MB);
}

static void read_zeros(void)
{
    read_pages(kept = calloc(200, MB), 200 * MB);
    read_pages(map(200 * MB, 0), 200 * MB);
}

static void own_pool(void)
{
    write_pages(map(64 * MB, 0), 64 * MB);
}

static void hinted_pool(void)
{
    void *hint = (void *)(UINT64_C(1) << 44);
    write_pages(mmap(hint, 30 * MB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 30 * MB);
}

static void pool_reused(void)
{
    munmap(write_pages(map(30 * MB, 0), 30 * MB), 30 * MB);
    madvise(map(30 * MB, MAP_POPULATE), 30 * MB, MADV_DONTNEED);
    void *pool = mremap(map(20 * MB, MAP_POPULATE), 20 * MB, 400 * MB, MREMAP_MAYMOVE);
    write_pages(pool, 40 * MB);
}

static void statics(void)
{
    static char table[100 * MB];
    write_pages(table, 30 * MB);
}

static void mapped_file(void)
{
    int file = memfd_create("file", 0);
    for (int index = 0; index < 30; index++)
        write(file, memset(blocks, 1, sizeof blocks), sizeof blocks);
    read_pages(mmap(NULL, 30 * sizeof blocks, PROT_READ, MAP_PRIVATE, file, 0), 30 * sizeof blocks);
}

static __attribute__((noinline)) int descend(int depth)
{
    volatile int frame[32] = {depth};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

/* The array is in the frame, but next to none of it is resident. */
static void *use_stack(void *unused)
{
    volatile char sparse[20 * MB];
    sparse[0] = (char)descend(200000);
    return unused;
}

static void deep_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 100 * MB);
    pthread_create(&thread, &attributes, use_stack, NULL);
    pthread_join(thread, NULL);
}

static void forked_worker(void)
{
    kept = take(20 * MB);
    write_pages(map(10 * MB, 0), 10 * MB);
    if (fork() == 0)
        fill(50000, 1000);
    wait(NULL);
}

static void leak(void)
{
    for (int index = 0; index < 10000; index++)
        kept = take(1000);
    kept = NULL;
}

/* The list's head stays behind in frames that have returned. */
static __attribute__((noinline)) void leaked_list(void)
{
    void *volatile copies[512] = {0};
    for (int index = 0; index < HELD; index++) {
        void **node = take(HELD_BYTES);
        *node = copies[0];
        for (int copy = 0; copy < 512; copy++)
            copies[copy] = node;
    }
}

static void hold_in(void *volatile *places)
{
    for (int index = 0; index < HELD; index++)
        places[index] = take(HELD_BYTES);
    free(take(1));
}

static void held_by_frame(void)
{
    void *volatile places[HELD];
    hold_in(places);
    exit(0);
}

static void *hold_and_sleep(void *unused)
{
    void *volatile places[HELD];
    hold_in(places);
    sem_post(&job_done);
    pause();
    return unused;
}

static void held_by_thread(void)
{
    pthread_create(&(pthread_t){0}, NULL, hold_and_sleep, NULL);
    sem_wait(&job_done);
}

static ucontext_t caller, coroutine;

static void hold_and_yield(void)
{
    void *volatile place = take(HELD_BYTES);
    swapcontext(&coroutine, &caller);
    free(place);
}

static void held_by_coroutine(void)
{
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = malloc(MB), .ss_size = MB};
    makecontext(&coroutine, hold_and_yield, 0);
    swapcontext(&caller, &coroutine);
}

static void held_by_moved_mapping(void)
{
    void *places = map(PAGE, 0);
    hold_in(places);
    kept = mremap(places, PAGE, MB, MREMAP_MAYMOVE | MREMAP_FIXED, map(MB, 0));
}

static void held_by_tags(void)
{
    hold_in(blocks);
    for (int index = 0; index < HELD; index++)
        blocks[index] = (void *)((uintptr_t)blocks[index] | UINT64_C(0xfffc) << 48);
    free(take(1));
}

static void held_unaligned(void)
{
    static volatile struct __attribute__((packed)) {
        char tag;
        void *block;
    } records[HELD];
    for (int index = 0; index < HELD; index++)
        records[index].block = take(HELD_BYTES);
    free(take(1));
}

/* clang-format off */
#define SCENARIOS(X)                                                                               \
    X(idle_pool)                                                                                   \
    X(sleeper)                                                                                     \
    X(untrimmed)                                                                                   \
    X(trimmed) X(tuned) X(discarded) X(freed_before_use) X(read_zeros) X(own_pool) X(hinted_pool)  \
        X(pool_reused) X(statics) X(mapped_file) X(deep_stack) X(forked_worker) X(leak)            \
            X(leaked_list) X(held_by_frame) X(held_by_thread) X(held_by_coroutine)                 \
                X(held_by_moved_mapping) X(held_by_tags) X(held_unaligned)
/* clang-format on */

#define ENTRY(function) {#function, function},

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIOS(ENTRY)};
    for (size_t index = 0; count > 1 && index < sizeof scenarios / sizeof *scenarios; index++) {
        if (strcmp(scenarios[index].name, arguments[1]) == 0) {
            first_block = malloc(1);
            scenarios[index].run();
            return 0;
        }
    }
    return 2;
}
