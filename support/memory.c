#include "support/memory.h"

#include "support/fail.h"

#include <glib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, FIRST_CAPACITY = 4096 };

static void *checked(void *memory, size_t bytes)
{
    if (memory == MAP_FAILED)
        fail("out of memory: cannot reserve %zu MB of address space", divide_up(bytes, 1 << 20));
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
