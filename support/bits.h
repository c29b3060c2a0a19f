/* Ranges of bits in an array of words. */
#ifndef SUPPORT_BITS_H
#define SUPPORT_BITS_H

#include <stdint.h>

static inline bool is_set(const uint64_t *bits, uint64_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}

/* Sets or clears a range of bits, and returns how many were set before. */
static inline uint64_t fill_bits(uint64_t *bits, uint64_t start, uint64_t count, bool value)
{
    uint64_t were_set = 0;
    for (uint64_t end = start + count; start < end; start = (start | 63) + 1) {
        uint64_t mask = UINT64_MAX << start % 64;
        if (end - (start & ~UINT64_C(63)) < 64)
            mask &= ~(UINT64_MAX << end % 64);
        were_set += __builtin_popcountll(bits[start / 64] & mask);
        bits[start / 64] = value ? bits[start / 64] | mask : bits[start / 64] & ~mask;
    }
    return were_set;
}

/* The first bit with this value in [start, end), or `end`. */
static inline uint64_t find_bit(const uint64_t *bits, uint64_t start, uint64_t end, bool value)
{
    for (; start < end; start = (start | 63) + 1) {
        uint64_t word = (value ? bits[start / 64] : ~bits[start / 64]) >> start % 64;
        if (word)
            return start + __builtin_ctzll(word) < end ? start + __builtin_ctzll(word) : end;
    }
    return end;
}

/* One past the last set bit below `top`. */
static inline uint64_t lower_top(const uint64_t *bits, uint64_t top)
{
    while (top && !is_set(bits, top - 1))
        top -= top % 64 == 0 && !bits[top / 64 - 1] ? 64 : 1;
    return top;
}

#endif
