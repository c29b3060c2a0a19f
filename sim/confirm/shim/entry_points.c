/* The functions that the shim takes over. C++'s are among them, since a malloc library's own `new`
 * would not call malloc. */
#include "sim/confirm/shim/follow.h"

#include <errno.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))
#define ALLOCATE(...)                                                                              \
    follow_allocation((struct request){__VA_ARGS__, .caller = __builtin_return_address(0)})

enum { PAGE_BYTES = 4096 };

/* One that overflows becomes a size that nothing can allocate. */
static size_t product(size_t count, size_t bytes)
{
    return __builtin_mul_overflow(count, bytes, &bytes) ? SIZE_MAX : bytes;
}

EXPORTED void *malloc(size_t bytes)
{
    return ALLOCATE(CUE_MALLOC, bytes);
}

EXPORTED void *calloc(size_t count, size_t bytes)
{
    return ALLOCATE(CUE_CALLOC, product(count, bytes));
}

EXPORTED void *realloc(void *old, size_t bytes)
{
    if (bytes || !old)
        return ALLOCATE(old ? CUE_REALLOC : CUE_MALLOC, bytes, .old = old);
    follow_free(old);
    return NULL;
}

EXPORTED void *reallocarray(void *old, size_t count, size_t bytes)
{
    return realloc(old, product(count, bytes));
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
    return ALLOCATE(CUE_MALLOC, bytes, alignment);
}

EXPORTED void *memalign(size_t alignment, size_t bytes)
{
    return ALLOCATE(CUE_MALLOC, bytes, alignment);
}

EXPORTED int posix_memalign(void **result, size_t alignment, size_t bytes)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *block = ALLOCATE(CUE_MALLOC, bytes, alignment);
    if (block)
        *result = block;
    return block ? 0 : ENOMEM;
}

EXPORTED void *valloc(size_t bytes)
{
    return ALLOCATE(CUE_MALLOC, bytes, PAGE_BYTES);
}

EXPORTED void *pvalloc(size_t bytes)
{
    return valloc(product(bytes / PAGE_BYTES + (bytes % PAGE_BYTES != 0), PAGE_BYTES));
}

EXPORTED void free(void *block)
{
    follow_free(block);
}

EXPORTED size_t malloc_usable_size(void *block)
{
    return follow_usable_size(block);
}

/* C cannot throw bad_alloc, so a `new` that fails ends the program. */
static void *required(void *block)
{
    if (!block)
        abort();
    return block;
}

__attribute__((used)) static void *new_plain(size_t bytes)
{
    return required(ALLOCATE(CUE_MALLOC, bytes));
}

__attribute__((used)) static void *new_aligned(size_t bytes, size_t alignment)
{
    return required(ALLOCATE(CUE_MALLOC, bytes, alignment));
}

__attribute__((used)) static void *new_aligned_or_null(size_t bytes, size_t alignment)
{
    return ALLOCATE(CUE_MALLOC, bytes, alignment);
}

/* Gives a function the names of an operator's forms for one object and for an array. It ignores any
 * further arguments of theirs. */
#define EXPORT_AS(function, symbol) __asm__(".globl " symbol "\n.set " symbol ", " #function)
#define NEW(function, arguments)                                                                   \
    EXPORT_AS(function, "_Znwm" arguments);                                                        \
    EXPORT_AS(function, "_Znam" arguments)
#define DELETE(arguments)                                                                          \
    EXPORT_AS(free, "_ZdlPv" arguments);                                                           \
    EXPORT_AS(free, "_ZdaPv" arguments)
#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

NEW(new_plain, "");
NEW(malloc, NOTHROW);
NEW(new_aligned, ALIGNED);
NEW(new_aligned_or_null, ALIGNED NOTHROW);
DELETE("");
DELETE("m");
DELETE(NOTHROW);
DELETE(ALIGNED);
DELETE("m" ALIGNED);
DELETE(ALIGNED NOTHROW);
