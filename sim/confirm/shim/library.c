#include "sim/confirm/shim/library.h"

#include <dlfcn.h>
#include <errno.h>

static struct library {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
    size_t (*malloc_usable_size)(void *);
} found;

#define FIND(name) (found.name = (typeof(found.name))dlsym(RTLD_NEXT, #name))

/* Found at the first call, which may come before any constructor. */
static const struct library *library(void)
{
    if (!found.malloc) {
        FIND(calloc);
        FIND(realloc);
        FIND(posix_memalign);
        FIND(free);
        FIND(malloc_usable_size);
        FIND(malloc);
    }
    return &found;
}

void *library_allocate(const struct request *request)
{
    if (request->kind == CUE_REALLOC)
        return library()->realloc(request->old, request->bytes);
    if (request->kind == CUE_CALLOC)
        return library()->calloc(1, request->bytes);
    if (!request->alignment)
        return library()->malloc(request->bytes);
    void *block = NULL;
    size_t alignment = (size_t)1 << alignment_bits(request->alignment);
    if (library()->posix_memalign(&block, alignment, request->bytes) != 0)
        errno = ENOMEM;
    return block;
}

void library_free(void *block)
{
    library()->free(block);
}

size_t library_usable_size(void *block)
{
    return library()->malloc_usable_size(block);
}

bool is_in_library(const void *code)
{
    Dl_info caller, allocator;
    return dladdr(code, &caller) && dladdr(library()->malloc, &allocator) &&
           caller.dli_fbase == allocator.dli_fbase;
}
