#include "sim/survey/births.h"

static bool read_block(struct births *births)
{
    if (!tape_reader_next(&births->reader))
        return false;
    births->step = tape_stream(&births->reader, STREAM_STEPS);
    births->site = tape_stream(&births->reader, STREAM_SITES);
    for (enum oracle oracle = 0; oracle < ORACLE_PROGRAM; oracle++)
        births->deaths[oracle] = tape_stream(&births->reader, stream_of_frees(oracle));
    return true;
}

struct births births_open(const struct tape *tape)
{
    unsigned streams = 1U << STREAM_STEPS | 1U << STREAM_SITES |
                       1U << stream_of_frees(ORACLE_LIVE) | 1U << stream_of_frees(ORACLE_REACH);
    struct births births = {tape_reader_open(tape, streams)};
    read_block(&births);
    return births;
}

void births_close(struct births *births)
{
    tape_reader_close(&births->reader);
}

struct birth next_birth(struct births *births)
{
    while (births->step->kind > STEP_REALLOC) {
        if (births->step->kind != STEP_END)
            births->step = step_after(births->step);
        else if (!read_block(births))
            return (struct birth){0};
    }
    const union step *step = births->step;
    births->step = step_after(step);
    struct birth birth = {step->slot, *births->site++,
                          births->reader.cursor.tape->shapes[step->shape].bytes};
    if (step->kind == STEP_REALLOC)
        birth.old = step[1].reallocation;
    return birth;
}
