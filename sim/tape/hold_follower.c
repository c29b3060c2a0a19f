#include "sim/tape/hold_follower.h"

uint32_t next_hold_started(struct hold_follower *follower, const struct tape_reader *reader,
                           uint32_t clock)
{
    if (follower->block != reader->blocks_read)
        follower->next = 0;
    follower->block = reader->blocks_read;
    const struct tape_hold *hold =
        (const struct tape_hold *)tape_stream(reader, STREAM_HOLDS) + follower->next;
    if (follower->next == block_hold_count(reader) || hold->from > clock)
        return 0;
    follower->next++;

    uint64_t key = (uint64_t)hold->until << 32 | hold->slot;
    array_push(follower->open, key);
    uint64_t *heap = follower->open.items;
    size_t at = follower->open.count - 1;
    for (; at && heap[(at - 1) / 2] > key; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = key;
    return hold->slot;
}

uint32_t next_hold_ended(struct hold_follower *follower, uint32_t clock)
{
    uint64_t *heap = follower->open.items;
    if (!follower->open.count || heap[0] >> 32 > clock)
        return 0;
    uint32_t slot = (uint32_t)heap[0];
    size_t count = --follower->open.count;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= heap[count])
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return slot;
}
