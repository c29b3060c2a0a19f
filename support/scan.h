/* Taking words and numbers off a line. Inline, because text traces have billions of them. */
#ifndef SUPPORT_SCAN_H
#define SUPPORT_SCAN_H

#include <stdbool.h>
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

/* 16 if the letter is no digit. It has no branches: which digits are letters is unpredictable. */
static inline unsigned digit_value(char letter)
{
    unsigned digit = (unsigned char)letter - '0';
    unsigned hexadecimal = ((unsigned char)letter | 0x20) - 'a';
    return 16 - (digit < 10) * (16 - digit) - (hexadecimal < 6) * (6 - hexadecimal);
}

/* Reads digits in `base`, or hexadecimal ones after 0x. Returns their end, or null if there are
 * none or they exceed 64 bits. */
static inline char *scan_number(char *text, unsigned base, uint64_t *value)
{
    if (text[0] == '0' && (text[1] | 0x20) == 'x') {
        text += 2;
        base = 16;
    }
    char *first = text;
    uint64_t sum = 0;
    for (unsigned digit; (digit = digit_value(*text)) < base; text++)
        if (__builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum))
            return NULL;
    *value = sum;
    return text == first ? NULL : text;
}

#endif
