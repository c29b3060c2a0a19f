/* Fills the streams of a tape's blocks, and leaves out the probes that cannot matter.
 *
 * A touch of the line that was touched just before changes nothing in any LRU structure. That is so
 * under every placement for a repeated word, and for the middle one of three words of one object
 * that go one way and span at most `grain` bytes, since it shares a line with a neighbour. A
 * manager may touch memory at any step, write or call, so neither rule looks back past one. */
#ifndef SIM_TAPE_BLOCK_BUILDER_H
#define SIM_TAPE_BLOCK_BUILDER_H

#include "sim/tape/format.h"
#include "support/frames.h"

enum {
    MAX_PROBE_ACCESS_BYTES = 256,
    BLOCK_PROBES = (1 << STEP_PROBE_BITS) - 64,
    NO_STRIDE = 1 << 30, /* longer than any object's probes span */
    BLOCK_STEPS = 1 << 15,
    BLOCK_WRITES = 1 << 16,
    BLOCK_CALLS = 1 << 20,
    BLOCK_TIMING_BYTES = 1 << 20,
    BATCHED_MISSES = 128 /* far fewer than L2 or the TLB holds, so their delay changes little */
};

struct block_builder {
    probe *next_probe;
    probe *step_probe, *write_probe; /* next_probe at the last step, and last step or write */
    uint32_t run_slot;               /* of the last probe; 0 if it may not be looked back at */
    probe last_probe;
    uint32_t last_stride; /* in words and signed, from the probe before if that is in the run */
    uint32_t grain_words;
    uint32_t hold_clock;
    uint64_t work; /* since the last step */
    size_t step_writes;
    ARRAY(union step) steps;
    ARRAY(struct pointer_write) writes;
    ARRAY(uint32_t) loaded;
    ARRAY(int64_t) reachable;
    uint64_t last_reachable;
    ARRAY(uint32_t) sites;
    ARRAY(struct tape_hold) holds;
    ARRAY(struct tape_call) calls;
    size_t step_calls; /* calls.count at the last step */
    size_t call_step;  /* the step that the last of those calls leads up to */
    size_t read_end;   /* steps.count just after the last STEP_READ, or 0 */
    ARRAY(char) timing;
    uint32_t misses[BATCHED_MISSES], miss_count;
    ARRAY(uint32_t) frees[ORACLE_PROGRAM];
    struct frame_writer *frames;
    struct tape_summary *summary;
    probe probes[1 << STEP_PROBE_BITS];
};

struct block_builder *block_builder_start(struct frame_writer *frames, struct tape_summary *summary,
                                          unsigned grain);
void block_builder_finish(struct block_builder *block);

/* An allocation's holds, frees and site go in just before its step. */
void block_add_step(struct block_builder *block, union step step);
void block_add_long_step(struct block_builder *block, union step step, union step operands);
void block_add_write(struct block_builder *block, uint32_t slot, uint64_t offset, uint32_t target,
                     bool forgotten);
void block_add_general_access(struct block_builder *block, uint32_t slot, uint64_t offset,
                              uint64_t bytes);
void block_add_call(struct block_builder *block, unsigned kind, uint64_t value);

/* A step whose data goes in STREAM_TIMING. */
void block_add_timing(struct block_builder *block, enum step_kind kind, const void *data,
                      size_t bytes);

/* Adds the misses so far as a step. */
void block_add_misses(struct block_builder *block);

static inline void block_add_miss(struct block_builder *block, uint64_t offset)
{
    block->misses[block->miss_count++] = offset / REFERENCE_LINE_BYTES;
    if (block->miss_count == BATCHED_MISSES)
        block_add_misses(block);
}

/* A STEP_READ, or more of the last one if this load follows straight on from it. A tape with
 * every word keeps them apart, since a manager with a layout pays for each. */
void block_add_read(struct block_builder *block, uint32_t slot, uint64_t offset, uint64_t bytes);

static inline void block_add_range(struct block_builder *block, union step step, uint64_t offset,
                                   uint64_t bytes)
{
    block_add_long_step(block, step, (union step){.operands = {offset, bytes}});
}

static inline void block_add_hold(struct block_builder *block, uint32_t slot, uint32_t from,
                                  uint32_t until)
{
    array_push(block->holds, (struct tape_hold){slot, from - block->hold_clock, until - from});
    block->hold_clock = from;
}

static inline void block_add_free(struct block_builder *block, enum oracle oracle, uint32_t slot)
{
    array_push(block->frees[oracle], slot);
}

static inline void block_add_reachable(struct block_builder *block, uint64_t bytes)
{
    array_push(block->reachable, (int64_t)(bytes - block->last_reachable));
    block->last_reachable = bytes;
}

static inline void block_add_site(struct block_builder *block, uint32_t site)
{
    array_push(block->sites, site);
}

/* Notes that the last probe loads a pointer to the object in that slot. */
static inline void block_add_loaded(struct block_builder *block, uint32_t slot)
{
    if (block->run_slot)
        block->loaded.items[block->next_probe - block->probes - 1] = slot;
}

/* No branches: whether a probe can go is unpredictable. */
static inline void block_add_probe(struct block_builder *block, uint32_t slot, uint32_t word)
{
    probe new = slot *WINDOW_WORDS + word;
    uint32_t stride = new - block->last_probe;
    uint32_t span = stride + block->last_stride;
    bool follows = slot == block->run_slot;
    bool passes = ((int32_t)(stride ^ block->last_stride) >= 0) &
                  (span + block->grain_words <= 2 * block->grain_words);
    uint32_t replaces = follows & ((stride == 0) | passes) & (block->grain_words > 1);
    probe *next = block->next_probe - replaces;
    *next = new;
    block->next_probe = next + 1;
    block->last_probe = new;
    block->last_stride = follows ? stride + (block->last_stride & -replaces) : NO_STRIDE;
    block->run_slot = slot;
}

static inline void block_add_access(struct block_builder *block, uint32_t slot, uint64_t offset,
                                    uint64_t bytes)
{
    if (bytes - 1 < WORD_BYTES - offset % WORD_BYTES &&
        offset < (uint64_t)MAX_WINDOWS * WINDOW_BYTES &&
        block->next_probe < block->probes + BLOCK_PROBES)
        block_add_probe(block, slot, offset / WORD_BYTES);
    else
        block_add_general_access(block, slot, offset, bytes);
}

#endif
