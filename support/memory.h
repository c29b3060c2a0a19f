/* Zero-filled memory that costs nothing until it is touched, and growing arrays made of it. */
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Fails, saying that so many bytes cannot be had, and under what caps. */
[[noreturn]] void fail_for_memory(size_t bytes);

enum { HOST_PAGE_BYTES = 4096 };

void *memory_reserve(size_t bytes);
void memory_release(void *memory, size_t bytes);

/* Lets the system have back whole pages that are all zero, or that will not be read again. */
void memory_give_back(void *memory, size_t bytes);

/* For memory that is used densely: fewer faults and host TLB misses. */
void memory_prefer_huge_pages(void *memory, size_t bytes);

void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes);

/* Starts as all zeroes. Items past `count` that were never written are zero too. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define array_reserve(array, wanted)                                                               \
    (__builtin_expect((wanted) > (array).capacity, 0)                                              \
         ? (void)((array).items = memory_grow((array).items, &(array).capacity, wanted,            \
                                              sizeof *(array).items))                              \
         : (void)0)

#define array_push(array, ...)                                                                     \
    (array_reserve(array, (array).count + 1), (void)((array).items[(array).count++] = __VA_ARGS__))

#define array_bytes(array) ((array).count * sizeof *(array).items)

#define array_free(array)                                                                          \
    (memory_release((array).items, (array).capacity * sizeof *(array).items),                      \
     (array).items = NULL, (void)((array).count = (array).capacity = 0))

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & -alignment;
}

#endif
