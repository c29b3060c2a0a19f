/* Makes a failed malloc an ordinary error, in the libraries too. GLib would abort, and Jansson and
 * PCRE would go on with a value missing. Each function passes the call to the allocator that would
 * have had it, so one that is preloaded still gets them all. A sanitizer brings its own. */
#include "support/fail.h"
#include "support/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__ &&                               \
    !g_macro__has_feature(address_sanitizer)

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
} next;

/* The first call comes before there are threads. */
static void find_allocator(void)
{
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
}

/* Not by way of fail, which allocates. */
static _Noreturn void fail_for_memory(size_t bytes)
{
    flockfile(stderr); /* never unlocked: of several failing threads, one speaks */
    fprintf(stderr, "heapsim: %s\n", describe_shortage(bytes).text);
    _exit(STATUS_FAILURE);
}

static void *checked(void *memory, size_t bytes)
{
    if (!memory && bytes)
        fail_for_memory(bytes);
    return memory;
}

void *malloc(size_t bytes)
{
    find_allocator();
    return checked(next.malloc(bytes), bytes);
}

/* Before glibc 2.34 dlsym calls this, and can do without the memory. */
void *calloc(size_t count, size_t item_bytes)
{
    find_allocator();
    return next.calloc ? checked(next.calloc(count, item_bytes), count * item_bytes) : NULL;
}

void *realloc(void *memory, size_t bytes)
{
    find_allocator();
    return checked(next.realloc(memory, bytes), bytes);
}

int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    find_allocator();
    int error = next.posix_memalign(memory, alignment, bytes);
    if (error == ENOMEM)
        fail_for_memory(bytes);
    return error;
}

#endif
