#include "support/memory.h"

#include "support/fail.h"

#include <glib.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Under the fuzzer, memory comes from malloc in small pieces, so that the sanitizer sees overruns.
 */
#ifndef IS_FUZZED
#define IS_FUZZED false
#endif

enum { HUGE_PAGE_BYTES = 2 << 20, FIRST_CAPACITY = IS_FUZZED ? 16 : 4096 };

struct cap_text {
    char text[80];
};

static struct cap_text name_cap(int resource, char option)
{
    struct cap_text named = {""};
    struct rlimit cap;
    if (getrlimit(resource, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
        snprintf(named.text, sizeof named.text, "; ulimit -%c allows %lu MB in all, touched or not",
                 option, cap.rlim_cur >> 20);
    return named;
}

void fail_for_memory(size_t bytes)
{
    fail("out of memory: cannot reserve %zu MB more%s%s", MAX(divide_up(bytes, 1 << 20), 1),
         name_cap(RLIMIT_AS, 'v').text, name_cap(RLIMIT_DATA, 'd').text);
}

static void *checked(void *memory, size_t bytes)
{
    if (memory == MAP_FAILED)
        fail_for_memory(bytes);
    return memory;
}

void *memory_reserve(size_t bytes)
{
    if (IS_FUZZED)
        return g_malloc0(MAX(bytes, 1));
    return checked(mmap(NULL, MAX(bytes, 1), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                   bytes);
}

void memory_release(void *memory, size_t bytes)
{
    if (IS_FUZZED)
        g_free(memory);
    else if (memory)
        munmap(memory, MAX(bytes, 1));
}

void memory_give_back(void *memory, size_t bytes)
{
    if (!IS_FUZZED)
        madvise(memory, bytes, MADV_DONTNEED);
}

static void *enlarge(void *memory, size_t old_bytes, size_t bytes)
{
    if (!IS_FUZZED)
        return checked(mremap(memory, old_bytes, bytes, MREMAP_MAYMOVE), bytes);
    char *moved = g_realloc(memory, bytes);
    memset(moved + old_bytes, 0, bytes - old_bytes);
    return moved;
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
    items = items ? enlarge(items, *capacity * item_bytes, bytes) : memory_reserve(bytes);
    memory_prefer_huge_pages(items, bytes);
    *capacity = grown;
    return items;
}
