/* Taking words and numbers off a line. Inline, because text traces have billions of them. */
#ifndef SUPPORT_SCAN_H
#define SUPPORT_SCAN_H

#include <stddef.h>
#include <stdint.h>

static inline bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static inline char *skip_blanks(char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

/* Nothing is left but perhaps a comment. */
static inline bool at_line_end(const char *text)
{
    return !*text || *text == '#';
}

static inline bool at_word_end(const char *text)
{
    return is_blank(*text) || at_line_end(text);
}

static inline int word_length(const char *text)
{
    int length = 0;
    while (!at_word_end(text + length))
        length++;
    return length;
}

/* How much of a word a message quotes. */
static inline int quoted_length(const char *text)
{
    int length = word_length(text);
    return length < 40 ? length : 40;
}

/* Each digit's value plus one. A table, because which digits are letters is unpredictable. */
static const uint8_t digit_ranks[256] = {['0'] = 1,  2,  3,          4,  5,  6,  7,  8,
                                         9,          10, ['A'] = 11, 12, 13, 14, 15, 16,
                                         ['a'] = 11, 12, 13,         14, 15, 16};

static inline __attribute__((always_inline)) char *scan_digits(char *text, unsigned base,
                                                               uint64_t *value)
{
    char *first = text;
    uint64_t sum = 0;
    for (unsigned digit; (digit = digit_ranks[(uint8_t)*text] - 1U) < base; text++) {
        if (__builtin_expect(sum >= UINT64_MAX / base, 0) && sum > (UINT64_MAX - digit) / base)
            return NULL;
        sum = sum * base + digit;
    }
    *value = sum;
    return text == first ? NULL : text;
}

/* Reads digits in `base`, or hexadecimal ones after 0x. Returns their end, or null if there are
 * none or they exceed 64 bits. */
static inline __attribute__((always_inline)) char *scan_number(char *text, unsigned base,
                                                               uint64_t *value)
{
    if ((text[0] == '0') & ((text[text[0] != 0] | 0x20) == 'x'))
        return scan_digits(text + 2, 16, value);
    return scan_digits(text, base, value);
}

#endif
