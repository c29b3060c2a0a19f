/* Prints billions of short words and numbers to standard output, several times faster than printf,
 * which parses a format and takes a lock for each. */
#ifndef SUPPORT_PRINTER_H
#define SUPPORT_PRINTER_H

#include <stdint.h>
#include <stdio.h>

static inline void print_letter(char letter)
{
    putc_unlocked(letter, stdout);
}

static inline void print_text(const char *text)
{
    while (*text)
        print_letter(*text++);
}

/* The separator comes first, unless it is 0. */
static inline void print_number(char separator, uint64_t number)
{
    char digits[20];
    int count = 0;
    do {
        digits[count++] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    if (separator)
        print_letter(separator);
    while (count)
        print_letter(digits[--count]);
}

#endif
