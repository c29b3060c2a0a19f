/* An object is named by a slot, which is used again once no oracle keeps the object, so a replay's
 * tables follow the live heap. Slot 0 is null. A large object also has the slots after its own, one
 * for each window of WINDOW_WORDS, up to MAX_WINDOWS.
 *
 * A probe is one touch of one word: slot x WINDOW_WORDS + the word in that window. Loads and stores
 * are alike to the caches. What no probe can name goes on the tape as a range: an object past the
 * PROBED_SLOTS, and a large one that gets no further windows, since it is seldom accessed or slots
 * are scarce. */
#ifndef SIM_INTERFACE_WINDOWS_H
#define SIM_INTERFACE_WINDOWS_H

#include "sim/interface/shape.h"
#include "support/memory.h"

typedef uint32_t probe;

enum {
    WINDOW_BITS = 6,
    PROBED_SLOTS = 1 << (32 - WINDOW_BITS),
    WINDOW_WORDS = 1 << WINDOW_BITS,
    WINDOW_BYTES = WINDOW_WORDS * WORD_BYTES,
    MAX_WINDOWS = 1 << 17
};

/* The program makes the field at `offset` in one slot's object point to another slot's. */
struct pointer_write {
    uint64_t slot : SLOT_BITS, offset : 64 - SLOT_BITS;
    uint32_t target;
    uint32_t probes : 31;   /* since the write or step before; its own touch is among them */
    uint32_t forgotten : 1; /* a `forget`, which costs nothing */
};

/* The loops over probes and writes have the host fetch what later ones will need. So this many more
 * can be read after the last, and they name slots that exist. */
enum { LOOK_AHEAD = 16 };

static inline uint32_t window_count(uint64_t bytes)
{
    if (bytes <= WINDOW_BYTES)
        return 1;
    return bytes < MAX_WINDOWS * WINDOW_BYTES ? divide_up(bytes, WINDOW_BYTES) : MAX_WINDOWS;
}

static inline uint32_t windows_of(const struct shape *shape)
{
    return shape->bytes <= WINDOW_BYTES || shape->has_one_window ? 1 : window_count(shape->bytes);
}

#endif
