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
    uint64_t both_copies = 0; /* the bound, should no object be resized where it is */
    bool keeps_dead = run->manager->never_collects && !count_beginnings(&tape->summary->totals);
    bool has_begun = false;
    while (tape_reader_next(&reader)) {
        const uint32_t *dead = tape_stream(&reader, deaths);
        const union step *step = tape_stream(&reader, STREAM_STEPS);
        for (; step->kind != STEP_END; step = step_after(step)) {
            if (step->kind == STEP_BEGIN)
                bound.bytes = both_copies = 0, has_begun = true;
            if (step->kind > STEP_REALLOC)
                continue;
            for (uint32_t slot; (slot = *dead++);)
                held -= keeps_dead ? 0 : rooms[slot];
            keeps_dead |= has_begun && run->manager->never_collects;
            held += rooms[step->slot] =
                run->manager->least_room(run->manager, &tape->shapes[step->shape]);
            both_copies = MAX(both_copies, held);
            struct reallocation old =
                step->kind == STEP_REALLOC ? step[1].reallocation : (struct reallocation){0};
            bool may_stay = old.hands_over && run->manager->reshape;
            bound.bytes = MAX(bound.bytes, held - (may_stay ? rooms[old.slot] : 0));
            if (!keeps_dead && old.dies_under >> ORACLE_REACH & 1)
                held -= rooms[old.slot];
        }
    }
    bound.is_tight &= bound.bytes > 0; /* else nothing follows `begin`, and its survivors decide */
    bound.is_tight &= bound.bytes == both_copies;
    run_finish(run);
    tape_reader_close(&reader);
    g_free(rooms);
    return bound;
}
