/* Heap sizes as users ask for them: 64M, 2.5x or 2.5live. */
#ifndef SIM_RUNS_HEAP_SIZE_H
#define SIM_RUNS_HEAP_SIZE_H

#include "sim/tape/tape.h"

enum heap_unit { HEAP_BYTES, HEAP_MINIMA, HEAP_PEAKS };

struct heap_size {
    enum heap_unit unit;
    double amount;
};

/* Both refuse what they cannot read as bad usage. */
struct heap_size parse_heap_size(const char *text);

/* Sizes and FROM:TO:STEP ranges, with commas between. Returns struct heap_size, without repeats. */
GArray *parse_heap_sizes(const char *text);

/* One spelling for each size. The caller frees it. */
char *heap_size_label(struct heap_size size);

/* `minimum` matters only for HEAP_MINIMA. */
uint64_t heap_size_bytes(struct heap_size size, const struct tape *tape, uint64_t minimum);

#endif
