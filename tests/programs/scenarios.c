/* Small programs for the recorder's tests, chosen by the first argument. The tests know a block by
 * its odd size. Built without optimisation, so that each access in the source takes place. */
#define _GNU_SOURCE 1 /* NOLINT(bugprone-reserved-identifier) */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 600, POINTERS = 100001 };

static void *global;
static _Thread_local void *thread_local;

static void require(int condition)
{
    if (!condition)
        exit(99);
}

static void *wrapper(size_t bytes)
{
    return malloc(bytes);
}

static void basics(void)
{
    char **holder = wrapper(41);
    char *target = wrapper(43);
    target[3] = 1;
    holder[1] = target + 5;
    global = holder;
    global = holder;
    require(target[3]);
    holder[2] = target;
    holder[2] = (char *)7;
    free(target);
    free(holder);
}

static void family(void)
{
    void *aligned;
    require(!*(char *)calloc(3, 17));
    require(!posix_memalign(&aligned, 256, 53) && (uintptr_t)aligned % 256 == 0);
    require((uintptr_t)aligned_alloc(1 << 20, 55) % (1 << 20) == 0);
    require((uintptr_t)valloc(57) % 4096 == 0);
    require(malloc_usable_size(reallocarray(NULL, 59, 1)) >= 59);
    require(malloc(0) && !realloc(malloc(61), 0));
    size_t too_much = SIZE_MAX / 2;
    require(!malloc(too_much) && errno == ENOMEM && !calloc(too_much, 4));
    require(posix_memalign(&aligned, 3, 8) == EINVAL);
}

static void copies(void)
{
    void *target = malloc(63);
    void **source = malloc(POINTERS * sizeof *source);
    for (int index = 0; index < POINTERS; index++)
        source[index] = target;
    memcpy(malloc(POINTERS * sizeof *source + 1), source, POINTERS * sizeof *source);
    char *bytewise = malloc(65);
    for (int index = 0; index < 64; index++)
        bytewise[index] = ((char *)source)[index];
}

static void growth(void)
{
    void **block = malloc(67);
    block[0] = malloc(69);
    block[1] = block;
    block = realloc(block, 71);
    free(block[0]);
}

/* Near the end of a page, the routines take paths that read furthest from the string. */
static void strings(void)
{
    static char others[8192];
    for (int index = 0; index < 4096; index++) {
        char *text = malloc(5);
        require(malloc(7) != NULL);
        memcpy(text, "four", 5);
        memcpy(others + index, "four", 5);
        require(strlen(text) == 4 && strcmp(text, others + index) == 0);
    }
}

static void other_roots(void)
{
    void **mapped = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    thread_local = malloc(73);
    *mapped = malloc(75);
    require(malloc(77) != NULL);
    munmap(mapped, 4096);
    require(malloc(79) != NULL);
}

static void huge(void)
{
    char *block = malloc((size_t)4 << 30);
    block[1 << 30] = 1;
    block = realloc(block, (size_t)5 << 30);
    require(block[1 << 30]);
}

static void echo(void)
{
    char *buffer = malloc(81);
    ssize_t bytes = read(STDIN_FILENO, buffer, 81);
    require(write(STDOUT_FILENO, buffer, bytes) == bytes);
}

static pthread_barrier_t all_started;

static void *worker(void *unused)
{
    pthread_barrier_wait(&all_started);
    free(malloc(83));
    return unused;
}

static void threads(void)
{
    pthread_t workers[THREADS];
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int index = 0; index < THREADS; index++)
        require(!pthread_create(&workers[index], NULL, worker, NULL));
    for (int index = 0; index < THREADS; index++)
        pthread_join(workers[index], NULL);
}

static void churn(void)
{
    for (int index = 0; index < 100000; index++)
        free(malloc(85));
}

static void forks(void)
{
    int status;
    if (fork() == 0) {
        churn();
        _exit(5);
    }
    require(wait(&status) > 0 && WEXITSTATUS(status) == 5);
    require(system("true") == 0 && malloc(87));
}

static void failed_exec(void)
{
    execl("/nonexistent", "none", NULL);
    require(malloc(89) != NULL);
}

static void closes(void)
{
    closefrom(0);
    for (int descriptor = 0; descriptor < getdtablesize() + 20; descriptor++)
        close(descriptor);
    churn();
}

static void crash(void)
{
    require(malloc(91) != NULL);
    require(*(int *)global);
}

static void say_handled(int number)
{
    (void)number;
    require(write(STDOUT_FILENO, "handled\n", 8) == 8);
    _exit(0);
}

static void waits(void)
{
    signal(SIGTERM, say_handled);
    churn();
    printf("%d\n", getpid());
    fflush(stdout);
    sleep(60);
}

static void use_after_free(void)
{
    int *block = malloc(93);
    free(block);
    require(malloc(93) != NULL);
    global = (void *)(intptr_t)block[1]; /* the use */
}

static void double_free(void)
{
    void *block = malloc(95);
    free(block);
    free(block); /* the second free */
}

#define SCENARIO(name) strcmp(arguments[1], #name) == 0 ? (name):

int main(int count, char **arguments)
{
    (SCENARIO(basics) SCENARIO(family) SCENARIO(copies) SCENARIO(growth) SCENARIO(strings)
         SCENARIO(other_roots) SCENARIO(huge) SCENARIO(echo) SCENARIO(threads) SCENARIO(churn)
             SCENARIO(forks) SCENARIO(failed_exec) SCENARIO(closes) SCENARIO(crash) SCENARIO(waits)
                 SCENARIO(use_after_free) SCENARIO(double_free) abort)();
    return count > 2 ? atoi(arguments[2]) : 0;
}
