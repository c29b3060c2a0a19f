/* A reversible rearrangement of a block's words that zstd packs smaller and faster.
 *
 * The low halves come first, then the high halves. A high half, which is mostly an object, is
 * stored less the one before. The upper 24 bits of a low half, mostly an offset, are stored less
 * those last seen with the same hash of the high half, so a scan through a buffer is one value
 * repeated. */
#ifndef TRACES_PLANES_H
#define TRACES_PLANES_H

#include <stddef.h>
#include <stdint.h>

enum { OFFSET_MEMORY_BITS = 10 };

#define OFFSET_MASK (~UINT32_C(0xff))

static inline uint32_t hash_of_half(uint32_t high)
{
    return high * UINT32_C(2654435761) >> (32 - OFFSET_MEMORY_BITS);
}

static inline void split_planes(uint32_t *planes, const uint64_t *words, size_t count)
{
    uint32_t offsets[1 << OFFSET_MEMORY_BITS] = {0};
    uint32_t previous = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t low = words[index];
        uint32_t high = words[index] >> 32;
        uint32_t *offset = &offsets[hash_of_half(high)];
        planes[index] = low - *offset;
        planes[count + index] = high - previous;
        *offset = low & OFFSET_MASK;
        previous = high;
    }
}

static inline void join_planes(uint64_t *words, const uint32_t *planes, size_t count)
{
    uint32_t offsets[1 << OFFSET_MEMORY_BITS] = {0};
    uint32_t high = 0;
    for (size_t index = 0; index < count; index++) {
        high += planes[count + index];
        uint32_t *offset = &offsets[hash_of_half(high)];
        uint32_t low = planes[index] + *offset;
        *offset = low & OFFSET_MASK;
        words[index] = low | (uint64_t)high << 32;
    }
}

#endif
