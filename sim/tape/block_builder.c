#include "sim/tape/block_builder.h"

#include <assert.h>

static void restart_counts(struct block_builder *block)
{
    block->step_probe = block->write_probe = block->next_probe;
    block->step_writes = block->writes.count;
    block->step_calls = block->calls.count;
    block->run_slot = 0;
}

struct block_builder *block_builder_start(struct frame_writer *frames, struct tape_summary *summary,
                                          unsigned grain)
{
    struct block_builder *block = g_new0(struct block_builder, 1);
    block->frames = frames;
    block->summary = summary;
    block->grain_words = MIN(grain, USUAL_GRAIN) / WORD_BYTES;
    block->next_probe = block->probes;
    array_reserve(block->loaded, G_N_ELEMENTS(block->probes));
    restart_counts(block);
    return block;
}

static void append_step(struct block_builder *block, union step step)
{
    if (block->work > UINT32_MAX) {
        array_push(block->steps, (union step){.kind = STEP_WORK});
        array_push(block->steps, (union step){.operands = {block->work}});
        block->work = 0;
    }
    if (block->calls.count > block->step_calls) {
        block->calls.items[block->step_calls].steps = block->steps.count - block->call_step;
        block->call_step = block->steps.count;
    }
    step.probes = block->next_probe - block->step_probe;
    step.writes = block->writes.count - block->step_writes;
    step.work = block->work;
    block->work = 0;
    array_push(block->steps, step);
    restart_counts(block);
}

#define write_stream(block, array)                                                                 \
    (frame_write((block)->frames, (array).items, array_bytes(array)), (array).count = 0)

static void flush(struct block_builder *block)
{
    append_step(block, (union step){.kind = STEP_END});
    size_t probes = block->next_probe - block->probes;
    assert(block->steps.count < NO_MORE_CALLS);
    write_stream(block, block->steps);
    write_stream(block, block->writes);
    frame_write(block->frames, block->probes, probes * sizeof(probe));
    size_t loaded_bytes = block->grain_words == 1 ? probes * sizeof(uint32_t) : 0;
    frame_write(block->frames, block->loaded.items, loaded_bytes);
    memset(block->loaded.items, 0, loaded_bytes);
    write_stream(block, block->reachable);
    block->last_reachable = 0;
    write_stream(block, block->sites);
    write_stream(block, block->holds);
    array_push(block->calls, (struct tape_call){.steps = NO_MORE_CALLS});
    write_stream(block, block->calls);
    write_stream(block, block->timing);
    block->call_step = block->read_end = 0;
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        write_stream(block, block->frees[oracle]);
    block->summary->blocks++;
    block->summary->probes += probes;
    block->next_probe = block->probes;
    restart_counts(block);
}

static void flush_if_full(struct block_builder *block)
{
    if (block->steps.count >= BLOCK_STEPS || block->writes.count >= BLOCK_WRITES ||
        block->timing.count >= BLOCK_TIMING_BYTES ||
        block->next_probe >= block->probes + BLOCK_PROBES)
        flush(block);
}

void block_add_step(struct block_builder *block, union step step)
{
    append_step(block, step);
    flush_if_full(block);
}

void block_add_long_step(struct block_builder *block, union step step, union step operands)
{
    append_step(block, step);
    array_push(block->steps, operands);
    flush_if_full(block);
}

void block_add_write(struct block_builder *block, uint32_t slot, uint64_t offset, uint32_t target,
                     bool forgotten)
{
    array_push(block->writes,
               (struct pointer_write){.slot = slot,
                                      .offset = offset,
                                      .target = target,
                                      .probes = block->next_probe - block->write_probe,
                                      .forgotten = forgotten});
    block->write_probe = block->next_probe;
    block->run_slot = 0;
    if (block->writes.count - block->step_writes == (1 << STEP_WRITE_BITS) - 1)
        flush(block);
}

void block_add_call(struct block_builder *block, unsigned kind, uint64_t value)
{
    array_push(block->calls, (struct tape_call){.kind = kind,
                                                .probes = block->next_probe - block->step_probe,
                                                .writes = block->writes.count - block->step_writes,
                                                .value = value});
    block->run_slot = 0;
    if (block->calls.count >= BLOCK_CALLS)
        flush(block);
}

void block_add_timing(struct block_builder *block, enum step_kind kind, const void *data,
                      size_t bytes)
{
    size_t offset = block->timing.count;
    block->timing.count += align_up(bytes, sizeof(uint64_t));
    array_reserve(block->timing, block->timing.count);
    memset(block->timing.items + offset, 0, block->timing.count - offset);
    memcpy(block->timing.items + offset, data, bytes);
    block_add_range(block, (union step){.kind = kind}, offset, bytes);
}

void block_add_misses(struct block_builder *block)
{
    if (block->miss_count)
        block_add_timing(block, STEP_MISSES, block->misses,
                         block->miss_count * sizeof *block->misses);
    block->miss_count = 0;
}

static bool follows_read(const struct block_builder *block)
{
    return block->read_end && block->read_end == block->steps.count &&
           block->next_probe == block->step_probe && block->writes.count == block->step_writes &&
           block->calls.count == block->step_calls;
}

void block_add_read(struct block_builder *block, uint32_t slot, uint64_t offset, uint64_t bytes)
{
    if (block->grain_words > 1 && follows_read(block)) {
        union step *last = &block->steps.items[block->read_end - 2];
        if (last->slot == slot && last[1].operands[0] + last[1].operands[1] == offset) {
            last[1].operands[1] += bytes;
            return;
        }
    }
    block_add_range(block, (union step){.kind = STEP_READ, .slot = slot}, offset, bytes);
    block->read_end = block->steps.count;
}

void block_add_general_access(struct block_builder *block, uint32_t slot, uint64_t offset,
                              uint64_t bytes)
{
    flush_if_full(block);
    if (bytes > MAX_PROBE_ACCESS_BYTES || offset + bytes > (uint64_t)MAX_WINDOWS * WINDOW_BYTES) {
        block_add_range(block, (union step){.kind = STEP_RANGE, .slot = slot}, offset, bytes);
    } else if (bytes) {
        uint32_t last = (offset + bytes - 1) / WORD_BYTES;
        for (uint32_t word = offset / WORD_BYTES; word < last; word += block->grain_words)
            block_add_probe(block, slot, word);
        block_add_probe(block, slot, last);
    }
}

void block_builder_finish(struct block_builder *block)
{
    block_add_misses(block);
    flush(block);
    array_free(block->timing);
    array_free(block->steps);
    array_free(block->writes);
    array_free(block->loaded);
    array_free(block->reachable);
    array_free(block->sites);
    array_free(block->holds);
    array_free(block->calls);
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        array_free(block->frees[oracle]);
    g_free(block);
}
