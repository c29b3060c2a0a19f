#include "support/memory.h"

#include "support/fail.h"

#include <glib.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { HUGE_PAGE_BYTES = 2 << 20, FIRST_CAPACITY = 4096 };

static void name_cap(struct shortage *shortage, int resource, char option)
{
    struct rlimit cap;
    size_t length = strlen(shortage->text);
    if (getrlimit(resource, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
        snprintf(shortage->text + length, sizeof shortage->text - length,
                 "; ulimit -%c allows %lu MB in all, touched or not", option, cap.rlim_cur >> 20);
}

struct shortage describe_shortage(size_t bytes)
{
    struct shortage shortage;
    snprintf(shortage.text, sizeof shortage.text, "out of memory: cannot reserve %zu MB more",
             divide_up(bytes, 1 << 20));
    name_cap(&shortage, RLIMIT_AS, 'v');
    name_cap(&shortage, RLIMIT_DATA, 'd');
    return shortage;
}

static void *checked(void *memory, size_t bytes)
{
    if (memory == MAP_FAILED)
        fail("%s", describe_shortage(bytes).text);
    return memory;
}

void *memory_reserve(size_t bytes)
{
    return checked(mmap(NULL, MAX(bytes, 1), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                   bytes);
}

void memory_release(void *memory, size_t bytes)
{
    if (memory)
        munmap(memory, MAX(bytes, 1));
}

void memory_prefer_huge_pages(void *memory, size_t bytes)
{
    if (bytes >= 2 * HUGE_PAGE_BYTES)
        madvise(memory, bytes, MADV_HUGEPAGE);
}

void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes)
{
    size_t grown = MAX(2 * *capacity, FIRST_CAPACITY);
    while (grown < wanted)
        grown *= 2;
    size_t bytes = grown * item_bytes;
    items = items ? checked(mremap(items, *capacity * item_bytes, bytes, MREMAP_MAYMOVE), bytes)
                  : memory_reserve(bytes);
    memory_prefer_huge_pages(items, bytes);
    *capacity = grown;
    return items;
}
