/* A shape is all that a manager may know of an object, as a runtime knows it from its type. */
#ifndef SIM_INTERFACE_SHAPE_H
#define SIM_INTERFACE_SHAPE_H

#include <stdint.h>

/* Every object starts on a word, and takes a whole number of them. */
enum { WORD_BYTES = 8, SHAPE_BITS = 23, SLOT_BITS = 27 };

/* Adjacent pointer fields, as offsets in bytes. */
struct pointer_run {
    uint64_t start, end;
};

struct shape {
    uint64_t bytes;
    uint64_t padded_bytes; /* whole words, at least one, with room to meet the alignment */
    uint32_t first_run, run_count;
    uint32_t alignment; /* 0 if a word's will do */
    uint16_t zeroed;
    uint8_t has_one_window; /* though it is large; see sim/interface/windows.h */
    uint8_t is_array; /* it is indexed at run time; for a native object, a guess from its size */
};

#endif
