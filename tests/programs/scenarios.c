/* Small programs for the recorder's tests, chosen by the first argument. The tests know a block by
 * its odd size. Built without optimisation, so that each access in the source takes place. */
#define _GNU_SOURCE 1 /* NOLINT(bugprone-reserved-identifier) */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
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
static thread_local void *of_thread;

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
    of_thread = malloc(73);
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

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void too_many_threads(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 16);
    for (int index = 0; index < 2047; index++)
        require(!pthread_create(&thread, &attributes, idle, NULL));
}

static void *exit_process(void *unused)
{
    (void)unused;
    _exit(9);
}

static void thread_exits(void)
{
    pthread_t thread;
    require(!pthread_create(&thread, NULL, exit_process, NULL));
    pause();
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

/* The child waits until the parent has gone. */
static void child_outlives(void)
{
    int ends[2];
    require(malloc(105) && pipe(ends) == 0);
    if (fork() != 0)
        return;
    close(ends[1]);
    require(read(ends[0], &(char){0}, 1) == 0);
    churn();
    puts("child");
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

static void overwrites_descriptors(void)
{
    for (int descriptor = 3; descriptor < getdtablesize() + 20; descriptor++)
        dup2(STDOUT_FILENO, descriptor);
    churn();
}

/* Its status has a bit for each open stream. Its error makes heapsim write a warning. */
static void lists_streams(void)
{
    int *block = malloc(107);
    free(block);
    *block = 0;
    int open_streams = 0;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        open_streams |= (fcntl(stream, F_GETFD) >= 0) << stream;
    churn();
    exit(open_streams);
}

static void lists_ignored_signals(void)
{
    struct sigaction action;
    for (int number = 1; number < SIGSYS; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            printf("%d\n", number);
    require(malloc(109) != NULL);
}

static void crash(void)
{
    require(malloc(91) != NULL);
    require(*(int *)global);
}

static void aborts(void)
{
    require(malloc(111) != NULL);
    abort();
}

static void overflows_stack(void) /* NOLINT(misc-no-recursion) */
{
    char frame[4096];
    frame[0] = (char)(malloc(113) != NULL);
    if (frame[0])
        overflows_stack();
}

static void breaks_pipe(void)
{
    int ends[2];
    require(malloc(115) && pipe(ends) == 0 && close(ends[0]) == 0);
    require(write(ends[1], "", 1) == 1);
}

static sigjmp_buf before_fault;

static void jump_back(int number)
{
    siglongjmp(before_fault, number);
}

static void jumps_from_fault(void)
{
    signal(SIGSEGV, jump_back);
    if (!sigsetjmp(before_fault, 1))
        crash();
    puts("recovered");
}

static void report_and_die(int number)
{
    require(write(STDOUT_FILENO, "fault\n", 6) == 6);
    signal(number, SIG_DFL);
}

static void reports_fault(void)
{
    signal(SIGSEGV, report_and_die);
    crash();
}

static void unprotect(int number)
{
    (void)number;
    mprotect(global, 4096, PROT_READ | PROT_WRITE); /* NOLINT(bugprone-signal-handler) */
}

/* The sum is in a register that changes on both sides of the fault. */
static void resumes_after_fault(void)
{
    global = aligned_alloc(4096, 8192);
    signal(SIGSEGV, unprotect);
    void *target = malloc(117);
    long sum = 0;
    for (int turn = 0; turn < 100; turn++) {
        require(mprotect(global, 4096, PROT_NONE) == 0);
        __asm__ volatile("add $3, %0; mov %2, (%1); add $4, %0"
                         : "+r"(sum)
                         : "r"(global), "r"(target)
                         : "memory");
    }
    printf("%ld\n", sum);
}

/* As an unrolled loop that only touches memory does. */
static void discards_loads(void)
{
    __asm__ volatile("mov (%0), %%eax; mov 8(%0), %%eax; cmp 16(%0), %%eax; xor %%eax, %%eax"
                     :
                     : "r"(malloc(121))
                     : "rax", "memory");
}

static void handles_sent_fault(void)
{
    signal(SIGSEGV, unprotect);
    require(raise(SIGSEGV) == 0 && malloc(119));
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

static void freed_buffer(void)
{
    void *block = malloc(97);
    free(block);
    require(write(STDOUT_FILENO, block, 1) == 1); /* the write */
}

static void freed_realloc(void)
{
    void *block = malloc(99);
    free(block);
    require(!realloc(block, 101)); /* the realloc */
}

static void wild_free(void)
{
    static void *zeroes[4];
    require(malloc(103) != NULL);
    free(zeroes + 2); /* the wild free */
}

#define NAMED(function) {#function, function}

static const struct scenario {
    const char *name;
    void (*run)(void);
} scenarios[] = {NAMED(basics),
                 NAMED(family),
                 NAMED(copies),
                 NAMED(growth),
                 NAMED(strings),
                 NAMED(other_roots),
                 NAMED(huge),
                 NAMED(echo),
                 NAMED(threads),
                 NAMED(too_many_threads),
                 NAMED(thread_exits),
                 NAMED(churn),
                 NAMED(forks),
                 NAMED(child_outlives),
                 NAMED(failed_exec),
                 NAMED(closes),
                 NAMED(overwrites_descriptors),
                 NAMED(lists_streams),
                 NAMED(lists_ignored_signals),
                 NAMED(crash),
                 NAMED(aborts),
                 NAMED(overflows_stack),
                 NAMED(breaks_pipe),
                 NAMED(jumps_from_fault),
                 NAMED(reports_fault),
                 NAMED(resumes_after_fault),
                 NAMED(discards_loads),
                 NAMED(handles_sent_fault),
                 NAMED(waits),
                 NAMED(use_after_free),
                 NAMED(freed_buffer),
                 NAMED(double_free),
                 NAMED(freed_realloc),
                 NAMED(wild_free)};

int main(int count, char **arguments)
{
    const struct scenario *scenario = scenarios;
    while (strcmp(scenario->name, arguments[1]) != 0)
        require(++scenario < scenarios + sizeof scenarios / sizeof *scenarios);
    scenario->run();
    return count > 2 ? atoi(arguments[2]) : 0;
}
