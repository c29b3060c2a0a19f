/* The program's access in a native replay. The arena holds none of the program's data, so it writes
 * back what it reads. It has a file to itself so that Cachegrind's misses can be told from those of
 * the replay's own tables. */
#ifndef SIM_INTERFACE_NATIVE_TOUCH_H
#define SIM_INTERFACE_NATIVE_TOUCH_H

#include <stdint.h>

static inline __attribute__((always_inline)) void touch_natively(char *memory, uint64_t at)
{
    volatile char *byte = memory + at;
    *byte = *byte;
}

#endif
