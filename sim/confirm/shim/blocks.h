/* The blocks that are live, by slot. Slots are reused, so this follows the live heap. */
#ifndef SIM_CONFIRM_SHIM_BLOCKS_H
#define SIM_CONFIRM_SHIM_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

struct block {
    void *start; /* null while the slot is empty */
    size_t bytes;
};

/* Returns false if there is no memory for so many slots. */
bool blocks_open(size_t slots);

struct block block_in(uint32_t slot);
void blocks_add(uint32_t slot, struct block block);
struct block blocks_remove(uint32_t slot);

/* The block that starts there, or an empty one. */
struct block block_starting_at(const void *start);

#endif
