/* A malloc whose every effect is known: each object gets fresh pages, which `free` unmaps. A macro
 * adds a fault, or a way to see from outside what it was told. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, TRIGGER = 777 };

static void *map(size_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Shows a number in the footprint. */
void leak_pages(size_t count)
{
    while (count--)
        *(char *)map(PAGE) = 1;
}

int malloc_trim(size_t pad)
{
    leak_pages(pad);
    return 0;
}

struct header {
    size_t bytes;
    pthread_t owner;
};

void *malloc(size_t bytes)
{
    struct header *header = map(PAGE + bytes);
    *header = (struct header){bytes, pthread_self()};
#ifdef ON_TRIGGER
    if (bytes == TRIGGER) {
        ON_TRIGGER;
    }
#endif
    return (char *)header + PAGE;
}

void free(void *object)
{
    if (!object)
        return;
    struct header *header = (void *)((char *)object - PAGE);
#ifdef ON_FREE
    if (header->bytes == TRIGGER) {
        ON_FREE;
    }
#endif
    munmap(header, PAGE + header->bytes);
}

#ifndef NO_CALLOC
void *calloc(size_t count, size_t bytes)
{
    return malloc(count * bytes);
}
#endif
