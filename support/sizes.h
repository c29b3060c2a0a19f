/* Sizes as people write them. */
#ifndef SUPPORT_SIZES_H
#define SUPPORT_SIZES_H

#include <stdint.h>

/* Reads digits with an optional fraction. Returns what follows, less blanks, or null. */
const char *scan_decimal(const char *text, double *value);

/* Takes 4096, 0x1000, 64m, 64 MB, 64MiB or 1.5G; every unit is a power of two. */
bool parse_size(const char *text, uint64_t *bytes);

struct size_text {
    char text[24];
};

struct size_text format_size(uint64_t bytes);

/* Exact, in the largest unit that divides it. The caller frees it. */
char *spell_size(uint64_t bytes);

#endif
