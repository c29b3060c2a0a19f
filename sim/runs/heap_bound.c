#include "sim/runs/heap_bound.h"

#include "sim/replay/run.h"

struct bound find_lower_bound(const struct tape *tape, const struct manager_type *type)
{
    enum stream deaths = STREAM_FREES + ORACLE_REACH;
    struct tape_reader reader = tape_reader_open(tape, 1U << STREAM_STEPS | 1U << deaths);
    struct run *run = run_start(&reader, &(struct run_options){.type = type});
    uint64_t *rooms = g_new0(uint64_t, tape->summary->slots);
    struct bound bound = {.is_tight = run->manager->never_fragments};
    uint64_t held = 0;
    bool keeps_dead = run->manager->never_collects && !count_beginnings(&tape->summary->totals);
    bool has_begun = false;
    while (tape_reader_next(&reader)) {
        const uint32_t *dead = tape_stream(&reader, deaths);
        const union step *step = tape_stream(&reader, STREAM_STEPS);
        for (; step->kind != STEP_END; step = step_after(step)) {
            if (step->kind == STEP_BEGIN)
                bound.bytes = 0, has_begun = true;
            if (step->kind > STEP_REALLOC)
                continue;
            for (uint32_t slot; (slot = *dead++);)
                held -= keeps_dead ? 0 : rooms[slot];
            keeps_dead |= has_begun && run->manager->never_collects;
            held += rooms[step->slot] =
                run->manager->least_room(run->manager, &tape->shapes[step->shape]);
            bound.bytes = MAX(bound.bytes, held);
            if (step->kind == STEP_REALLOC && !keeps_dead &&
                step[1].reallocation.dies_under >> ORACLE_REACH & 1)
                held -= rooms[step[1].reallocation.slot];
        }
    }
    bound.is_tight &= bound.bytes > 0; /* else nothing follows `begin`, and its survivors decide */
    run_finish(run);
    tape_reader_close(&reader);
    g_free(rooms);
    return bound;
}
