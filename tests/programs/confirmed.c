/* confirmed SCENARIO [NUMBER]: small programs for `heapsim confirm` to run. */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MB = 1 << 20 };

extern char **environ; /* NOLINT(readability-redundant-declaration): only _GNU_SOURCE declares it */
static long number;

static void *filled(size_t bytes)
{
    return memset(malloc(bytes), 1, bytes);
}

static void hold(void)
{
    free(filled(number * MB + 1));
}

static void leak(void)
{
    while (number--)
        filled(number % 4096 ? 100 : 65536);
}

/* Appends a line to the file `log` with what this run was given. */
static void tell(void)
{
    char input[32] = "";
    const char *settings = getenv("MALLOC_CONF");
    fgets(input, sizeof input, stdin);
    FILE *log = fopen("log", "a");
    fprintf(log, "%s|%s|%s|%s\n", getenv("LD_PRELOAD"), settings ? settings : "",
            getenv("GLIBC_TUNABLES"), input);
    fclose(log);
    puts("told");
}

static void copy_variables(void)
{
    for (char **variable = environ; *variable; variable++)
        free(strdup(*variable));
    puts("copied");
}

static void allocate_sized(void)
{
    free(number < 0 ? calloc(1, -number) : malloc(number));
}

static void allocate_many(void)
{
    while (number--)
        free(malloc(40));
}

static void read_late(void)
{
    int *value = malloc(444);
    value[20] = 42;
    free(filled(5000));
    printf("%d\n", *(volatile int *)&value[20]);
    free(value);
}

static void ask_size_late(void)
{
    void *block = filled(24);
    free(filled(5000));
    printf("%zu\n", malloc_usable_size(block));
    free(block);
}

static void print_process(void)
{
    printf("%d\n", getpid());
}

static void *allocate_in_thread(void *unused)
{
    free(filled(10));
    return unused;
}

static void start_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, allocate_in_thread, NULL);
    pthread_join(thread, NULL);
}

static void start_child(void)
{
    free(filled(10));
    if (fork())
        wait(NULL);
}

static void give_up(void)
{
    fputs("no luck\n", stderr);
    free(filled(10));
    exit((int)number);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"hold", hold},
                     {"leak", leak},
                     {"tell", tell},
                     {"copy_variables", copy_variables},
                     {"sized", allocate_sized},
                     {"many", allocate_many},
                     {"read_late", read_late},
                     {"ask_size_late", ask_size_late},
                     {"print_process", print_process},
                     {"thread", start_thread},
                     {"fork", start_child},
                     {"give_up", give_up}};
    number = count > 2 ? strtol(arguments[2], NULL, 10) : 0;
    for (size_t index = 0; index < sizeof scenarios / sizeof *scenarios; index++)
        if (strcmp(arguments[1], scenarios[index].name) == 0)
            scenarios[index].run();
    return 0;
}
