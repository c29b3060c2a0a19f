/* Uses libheapsim in the way that its first argument names, and prints how the trace ended. */
#include <heapsim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_every_event(struct heapsim_writer *trace)
{
    heapsim_layout(trace, 12, 4);
    heapsim_note(trace, "source", "a test");
    uint32_t layout =
        heapsim_declare_class(trace, &(struct heapsim_class){1, 16, (uint32_t[]){12}, 1, 1, 20});
    heapsim_new(trace, 0xa0, 40, heapsim_site(trace, "main"), layout);
    heapsim_root(trace, 9, 0xa0);
    heapsim_begin(trace);
    heapsim_thread(trace, 7);
    heapsim_move(trace, 0xa0, UINT64_MAX);
    heapsim_new(trace, 0xa0, 16, 0, 0);
    heapsim_link(trace, UINT64_MAX, 12, 0xa0);
    heapsim_store(trace, 0xa0, 12, 4);
    heapsim_load(trace, UINT64_MAX, 20, 8);
    heapsim_work(trace, 50);
    heapsim_realloc(trace, 0xa0, 24, 0xa0, heapsim_site(trace, "main"));
    heapsim_forget(trace, UINT64_MAX, 12);
    heapsim_use(trace, 0xa0);
    heapsim_discard(trace, 0xa0, 4, 16);
    heapsim_touch(trace, 4096, 8192);
    heapsim_release(trace, 8192, 4096);
    heapsim_wait(trace, 1000);
    heapsim_trim(trace, 64);
    heapsim_mallopt(trace, -1, -2);
    heapsim_exit(trace);
    heapsim_free(trace, UINT64_MAX);
}

static void allocate_under_limit(struct heapsim_writer *trace, int resource, rlim_t limit)
{
    struct rlimit usual;
    getrlimit(resource, &usual);
    setrlimit(resource, &(struct rlimit){limit, usual.rlim_max});
    for (uint64_t id = 1; id < 1000000 && heapsim_new(trace, id, id, 0, 0) == 0;)
        id++;
    setrlimit(resource, &usual);
}

static void misbehave(struct heapsim_writer *trace, const char *scenario)
{
    heapsim_new(trace, 1, 16, 0, 0);
    if (strcmp(scenario, "outside") == 0)
        heapsim_load(trace, 1, 12, 8);
    if (strcmp(scenario, "unknown") == 0)
        heapsim_link(trace, 1, 0, 7);
    if (strcmp(scenario, "moved") == 0 && heapsim_move(trace, 1, 2) == 0)
        heapsim_use(trace, 1);
    if (strcmp(scenario, "full") == 0)
        allocate_under_limit(trace, RLIMIT_FSIZE, 50);
    if (strcmp(scenario, "memory") == 0)
        allocate_under_limit(trace, RLIMIT_AS, 0);
    if (strcmp(scenario, "fork") == 0 && fork())
        wait(NULL);
    if (strcmp(scenario, "exit") == 0)
        _exit(0);
}

static struct heapsim_writer *open_broken_pipe(void)
{
    int ends[2];
    char path[32];
    if (pipe(ends) != 0)
        abort();
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    struct heapsim_writer *trace = heapsim_open(path);
    close(ends[0]);
    return trace;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    const char *scenario = arguments[1];
    struct heapsim_writer *trace =
        strcmp(scenario, "pipe") == 0 ? open_broken_pipe() : heapsim_open(arguments[2]);
    if (strcmp(scenario, "every") == 0)
        write_every_event(trace);
    else
        misbehave(trace, scenario);
    if (strcmp(scenario, "abandon") == 0)
        puts("abandoned");
    else
        puts(heapsim_finish(trace) == 0 ? "finished" : heapsim_error(trace));
    heapsim_close(trace);
}
