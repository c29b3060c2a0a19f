/* Calls a malloc library by its own names. The sizes are the same for each. */
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>

void *mallocx(size_t bytes, int flags), *rallocx(void *block, size_t bytes, int flags);
void sdallocx(void *block, size_t bytes, int flags);
void *tc_memalign(size_t alignment, size_t bytes), *tc_realloc(void *block, size_t bytes);
void tc_free_sized(void *block, size_t bytes);
void *mi_malloc_aligned(size_t bytes, size_t alignment), *mi_realloc(void *block, size_t bytes);
void mi_free_size(void *block, size_t bytes), *mi_heap_new(void);

int main(void)
{
#if defined(jemalloc)
    void *aligned = mallocx(1001, 9);
    sdallocx(rallocx(aligned, 1003, 0), 1003, 0);
#elif defined(tcmalloc)
    void *aligned = tc_memalign(512, 1001);
    tc_free_sized(tc_realloc(aligned, 1003), 1003);
#elif defined(mimalloc)
    void *aligned = mi_malloc_aligned(1001, 512);
    mi_free_size(mi_realloc(aligned, 1003), 1003);
#else
    void *aligned = mi_heap_new();
#endif
    return (uintptr_t)aligned % 512 || malloc_usable_size(calloc(5, 201)) < 1005;
}
