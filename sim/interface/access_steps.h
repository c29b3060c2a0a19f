/* The instructions that a compiler would add to the program's accesses. It knows an object's type
 * and a field's offset, so calibration counts nothing else in the loops that make the accesses. */
#ifndef SIM_INTERFACE_ACCESS_STEPS_H
#define SIM_INTERFACE_ACCESS_STEPS_H

#include "sim/interface/header.h"

enum { ARRAYLET_SHIFT = 11 };

/* Returns the value. Natively it stops the compiler from merging the work of finding the value,
 * which is not priced, into the lines that use it, which are. */
INLINE uint64_t given(uint64_t value)
{
    if (!SIMULATED)
        __asm__ volatile("" : "+r"(value));
    return value;
}

PRICED address follow_link(struct arena *arena, address at, bool is_charged)
{
    at = given(at);
    return given(is_charged ? load_reference(arena, at) : peek_reference(arena, at));
}

/* Charges a read of the object's second word. The simulator knows what that holds, and skips the
 * read. */
PRICED void read_forwarding_word(struct arena *arena, address object)
{
    object = given(object);
    touch(arena, object + WORD_BYTES);
    if (!SIMULATED)
        (void)*(volatile raw64 *)(arena->memory + object + WORD_BYTES);
}

/* Returns the address of a byte in an arraylet. The bits of `index` from ARRAYLET_SHIFT up are the
 * arraylet's number, and the rest the byte's offset in it. */
PRICED address follow_spine(struct arena *arena, address spine, uint64_t index, bool is_charged)
{
    index = given(index);
    address entry = given(spine) + (index >> ARRAYLET_SHIFT) * pointer_bytes(arena);
    return follow_link(arena, entry, is_charged) + (index & ((1 << ARRAYLET_SHIFT) - 1));
}

/* Returns the address of the byte at `offset` in an array that is a tree of blocks, or 0 if it is
 * flat. A block has two to the `word_shift` words, and the first is half header. */
PRICED address follow_tree(struct arena *arena, address block, uint64_t offset, unsigned word_shift,
                           bool is_charged)
{
    uint64_t bytes = (uint64_t)pointer_bytes(arena) << word_shift;
    block = given(block);
    unsigned depth = (is_charged ? load64(arena, block) : peek64(arena, block)) & DEPTH_MASK;
    if (!depth)
        return 0;
    count_many(arena, FIXED_TREE, is_charged);
    count_many(arena, FIXED_LEVEL, is_charged * depth);
    offset = given(offset) - bytes / 2;
    block += bytes / 2;
    for (unsigned shift = depth * word_shift; shift; shift -= word_shift)
        block = follow_link(arena, block + (offset >> shift & (bytes - pointer_bytes(arena))),
                            is_charged);
    return block + (offset & (bytes - 1));
}

#endif
