/* processes SCENARIO [ARGUMENT...]: programs that fork, exec, serve and change their limits. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile kept[3];
static volatile sig_atomic_t interruptions;
static char **words;

static void require(int condition)
{
    if (!condition)
        abort();
}

static void say(const char *text)
{
    require(write(STDOUT_FILENO, text, strlen(text)) > 0);
}

static void allocates(void)
{
    kept[0] = malloc(strtoul(words[2], NULL, 10));
}

/* The grandchild allocates most. Its parent's and grandparent's later blocks are not its own. */
static void generations(void)
{
    kept[0] = malloc(11);
    if (fork() == 0) {
        kept[1] = malloc(13);
        if (fork() == 0) {
            free(kept[0]);
            kept[2] = malloc(100000);
            _exit(0);
        }
    }
    kept[2] = malloc(17);
    wait(NULL);
}

static void execs(void)
{
    allocates();
    execv(words[3], words + 4);
    kept[1] = malloc(19);
}

static void prints_name(void)
{
    printf("%s\n", words[0]);
}

static void count_interruption(int number)
{
    (void)number;
    interruptions++;
}

/* It lingers, so that a second signal would be counted. */
static void serves(void)
{
    signal(SIGINT, count_interruption);
    signal(SIGTERM, count_interruption);
    kept[0] = malloc(100000);
    say("ready\n");
    while (!interruptions)
        usleep(1000);
    for (int tenth = 0; tenth < 5; tenth++)
        usleep(100000);
    printf("%d\n", interruptions);
}

static void daemonises(void)
{
    kept[1] = malloc(23);
    if (fork() == 0 && setsid() > 0)
        serves();
}

static void await_line(const char *prompt)
{
    say(prompt);
    require(read(STDIN_FILENO, &(char){0}, 1) == 1);
}

/* Before the first line of input, between two, and after the second. */
static void three_phases(void)
{
    enum { MB = 1 << 20 };
    void **holder = kept[0] = malloc(31);
    free(malloc(33));
    holder[1] = memset(malloc(40 * MB), 1, 10 * MB);
    memset(mmap(NULL, 50 * MB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1,
           20 * MB);
    await_line("before\n");
    kept[1] = malloc(35);
    await_line("inside\n");
    free(kept[1]);
    kept[2] = malloc(37);
    await_line("after\n");
}

static void is_killed(void)
{
    for (int index = 0; index < 300000; index++)
        free(malloc(39));
    if (fork() == 0)
        kill(getppid(), SIGKILL);
    else
        pause();
}

static void *sleep_briefly(void *unused)
{
    usleep(300000);
    return unused;
}

static void calls_library(void)
{
    pthread_t thread;
    mallopt(M_TRIM_THRESHOLD, -1);
    pthread_create(&thread, NULL, sleep_briefly, NULL);
    pthread_join(thread, NULL);
    malloc_trim(4096);
}

static void fails_to_resize(void)
{
    char *block = strdup("whole");
    errno = 0;
    require(!realloc(block, (size_t)1 << 60) && errno == ENOMEM);
    errno = 0;
    require(!reallocarray(block, (size_t)1 << 60, 1 << 10) && errno == ENOMEM);
    require(strcmp(block, "whole") == 0);
}

/* As memcached does, it sets the hard limit too. Its child inherits both. */
static void raises_file_limit(void)
{
    struct rlimit files;
    require(getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur == 100);
    require(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1000, 1001}) == 0);
    require(dup2(STDIN_FILENO, 900) == 900 && malloc(1));
    require(system("ulimit -Sn; ulimit -Hn") == 0);
}

static long descend(long depth)
{
    volatile long frame[32] = {depth};
    return depth ? descend(depth - 1) + frame[0] : malloc(1) != NULL;
}

static void recurses(void)
{
    printf("%ld\n", descend(strtol(words[2], NULL, 10)));
}

static void locks_memory(void)
{
    require(malloc(1) && mlockall(MCL_CURRENT) == 0);
}

static void maps_far(void)
{
    void *far = (void *)((size_t)1 << 44);
    require(malloc(1) &&
            mmap(far, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == far);
}

/* clang-format off */
#define SCENARIOS(X)                                                                               \
    X(allocates)                                                                                   \
    X(generations)                                                                                 \
    X(execs) X(prints_name) X(serves) X(daemonises) X(three_phases) X(is_killed) X(calls_library)  \
        X(fails_to_resize) X(raises_file_limit) X(recurses) X(locks_memory) X(maps_far)
/* clang-format on */

int main(int count, char **arguments)
{
    words = arguments;
    require(count > 1);
#define RUN_IF_NAMED(function)                                                                     \
    if (strcmp(arguments[1], #function) == 0)                                                      \
        function();
    SCENARIOS(RUN_IF_NAMED)
    return 0;
}
