#include "sim/confirm/shim/blocks.h"

#include <sys/mman.h>

static struct block *blocks;
static size_t slot_count;

/* A chained hash table of slots by address, in which slot 0 ends a chain. Few programs ask for it,
 * so it is filled only at the first question. */
static uint32_t *buckets, *links;
static bool is_indexed;

bool blocks_open(size_t slots)
{
    blocks = mmap(NULL, slots * (sizeof *blocks + sizeof *buckets + sizeof *links),
                  PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (blocks == MAP_FAILED)
        return false;
    slot_count = slots;
    buckets = (uint32_t *)(blocks + slots);
    links = buckets + slots;
    return true;
}

/* The link that holds the slot of the block at `start`, or else the end of its chain. */
static uint32_t *link_to(const void *start)
{
    uint64_t hash = (uintptr_t)start * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    uint32_t *link = &buckets[hash * slot_count >> 32];
    while (*link && blocks[*link].start != start)
        link = &links[*link];
    return link;
}

static void index_slot(uint32_t slot)
{
    links[slot] = 0;
    *link_to(blocks[slot].start) = slot;
}

struct block block_in(uint32_t slot)
{
    return blocks[slot];
}

/* A slot may still hold a block that the program has leaked. */
void blocks_add(uint32_t slot, struct block block)
{
    blocks_remove(slot);
    blocks[slot] = block;
    if (is_indexed)
        index_slot(slot);
}

struct block blocks_remove(uint32_t slot)
{
    struct block block = blocks[slot];
    if (is_indexed && block.start)
        *link_to(block.start) = links[slot];
    blocks[slot] = (struct block){0};
    return block;
}

struct block block_starting_at(const void *start)
{
    for (uint32_t slot = 1; !is_indexed && slot < slot_count; slot++)
        if (blocks[slot].start)
            index_slot(slot);
    is_indexed = true;
    return blocks[*link_to(start)];
}
