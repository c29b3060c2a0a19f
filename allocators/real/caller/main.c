/* caller LIBRARY [HEAP_BYTES RETRIES]: with a heap size, the library is libgc. */
#include "allocators/real/caller/caller.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BUFFERED_CALLS = 4096 };

char **objects;

static const char *library;
static performer *perform;
static volatile uint64_t nanoseconds;

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void finish(void)
{
    note(NOTE_END, 0, 0, 0);
    _exit(EXIT_SUCCESS);
}

/* Above all that Valgrind hands out, so that the library's addresses do not depend on them. */
void *reserve_table(size_t item_bytes)
{
    static uintptr_t next = UINT64_C(1) << 40;
    size_t bytes = item_bytes << 32;
    void *table = mmap((void *)next, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    if (table == MAP_FAILED)
        give_up("needs more address space to run in; lift `ulimit -v`");
    next += bytes;
    return table;
}

void *find_function(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    Dl_info origin;
    bool is_own =
        function && dladdr(function, &origin) && strcmp(basename(origin.dli_fname), library) == 0;
    return is_own ? function : NULL;
}

/* Most of a collector's calls are links. They are made here, since Valgrind runs a loop far faster
 * than calls and returns. */
static const struct call *make_links(const struct call *call, const struct call *end)
{
    for (char *const *table = objects; call < end && call->kind == CALL_LINK; call++)
        *(char **)(table[call->object] + call->amount) = table[call->other];
    return call;
}

static const struct call *next_call(void)
{
    static struct call calls[BUFFERED_CALLS];
    static size_t next, count;
    while ((next = make_links(calls + next, calls + count) - calls) == count) {
        request(REQUEST_LOOK_AWAY, 0);
        ssize_t bytes = recv(CALL_DESCRIPTOR, calls, sizeof calls, MSG_WAITALL);
        if (bytes <= 0 || bytes % sizeof *calls)
            give_up("lost its connection to heapsim");
        count = bytes / sizeof *calls;
        next = 0;
        request(REQUEST_WATCH, 0);
    }
    return &calls[next++];
}

void make_calls(void)
{
    for (;;) {
        const struct call *call = next_call();
        if (call->kind == CALL_END)
            finish();
        if (call->kind == CALL_CLOCK)
            nanoseconds = call->value;
        else if (call->kind != CALL_SWITCH)
            perform(call);
        else if (!switch_thread(call->object, call->other))
            return;
    }
}

int main(int count, char **arguments)
{
    if (count < 2)
        give_up("this program is run by heapsim\n");
    request(REQUEST_LOOK_AWAY, 0);
    request(REQUEST_SET_CLOCK, &nanoseconds);
    library = arguments[1];
    objects = reserve_table(sizeof *objects);
    perform = count > 3
                  ? start_boehm(strtoull(arguments[2], NULL, 10), strtoull(arguments[3], NULL, 10))
                  : start_malloc();
    note(NOTE_READY, 0, 0, 0);
    make_calls();
}
