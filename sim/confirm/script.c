#include "sim/confirm/script.h"

#include "sim/confirm/protocol.h"
#include "sim/tape/reader.h"

struct writer {
    const struct tape *tape;
    enum oracle oracle;
    struct output output;
};

static void add_cue(struct writer *writer, struct cue cue)
{
    output_write(&writer->output, &cue, sizeof cue);
}

static void add_allocation(struct writer *writer, const union step *step)
{
    const struct shape *shape = &writer->tape->shapes[step->shape];
    struct cue cue = {.bytes = MAX(shape->bytes, 1),
                      .kind = shape->zeroed ? CUE_CALLOC : CUE_MALLOC,
                      .alignment_bits = alignment_bits(shape->alignment),
                      .slot = step->slot};
    if (step->kind == STEP_REALLOC) {
        cue.kind = step[1].reallocation.dies_under >> writer->oracle & 1 ? CUE_REALLOC : CUE_COPY;
        cue.old_slot = step[1].reallocation.slot;
    }
    add_cue(writer, cue);
}

static bool is_allocation(const union step *step)
{
    return step->kind == STEP_NEW || step->kind == STEP_REALLOC;
}

static void add_with_oracle_frees(struct writer *writer, const union step *step,
                                  const uint32_t *freed)
{
    for (; step->kind != STEP_END; step = step_after(step)) {
        if (!is_allocation(step))
            continue;
        for (; *freed; freed++)
            add_cue(writer, (struct cue){.kind = CUE_FREE, .slot = *freed});
        freed++;
        add_allocation(writer, step);
    }
}

static void add_with_own_frees(struct writer *writer, const union step *first,
                               const struct tape_call *call)
{
    ptrdiff_t call_step = call->steps;
    for (const union step *step = first;; step = step_after(step)) {
        for (; call_step <= step - first; call_step += (++call)->steps)
            if (call->kind == PROGRAM_FREE)
                add_cue(writer, (struct cue){.kind = CUE_FREE, .slot = call->value});
        if (step->kind == STEP_END)
            return;
        if (is_allocation(step))
            add_allocation(writer, step);
    }
}

struct output write_script(const struct tape *tape, enum oracle oracle)
{
    struct writer writer = {tape, oracle, output_open_scratch()};
    output_write(&writer.output, &(struct script_header){0}, sizeof(struct script_header));
    enum stream frees = stream_of_frees(oracle);
    struct tape_reader reader = tape_reader_open(tape, 1 << STREAM_STEPS | 1 << frees);
    while (tape_reader_next(&reader)) {
        const union step *steps = tape_stream(&reader, STREAM_STEPS);
        if (oracle == ORACLE_PROGRAM)
            add_with_own_frees(&writer, steps, tape_stream(&reader, frees));
        else
            add_with_oracle_frees(&writer, steps, tape_stream(&reader, frees));
    }
    tape_reader_close(&reader);
    add_cue(&writer, (struct cue){.kind = CUE_END});
    output_flush(&writer.output);
    return writer.output;
}
