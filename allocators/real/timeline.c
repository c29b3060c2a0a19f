#include "allocators/real/timeline.h"

#include "support/number_map.h"

static void read_switches(struct timeline *timeline, const struct tape *tape)
{
    struct tape_reader reader = tape_reader_open(tape, 1U << STREAM_THREADS);
    struct number_map numbers = {0}; /* each one too high */
    array_push(timeline->last_switches, 0);
    number_map_set(&numbers, 0, 1);
    while (tape_reader_next(&reader)) {
        const struct thread_switch *switches = tape_stream(&reader, STREAM_THREADS);
        size_t count = reader.streams[STREAM_THREADS].count / sizeof *switches;
        for (size_t index = 0; index < count; index++) {
            struct thread_switch change = switches[index];
            if (!number_map_get(&numbers, change.thread)) {
                array_push(timeline->last_switches, 0);
                number_map_set(&numbers, change.thread, timeline->last_switches.count);
            }
            change.thread = number_map_get(&numbers, change.thread) - 1;
            array_push(timeline->switches, change);
        }
    }
    number_map_free(&numbers);
    tape_reader_close(&reader);
}

/* A turn in which a thread calls nothing does not keep it from ending. */
static void find_last_turns(struct timeline *timeline)
{
    const struct thread_switch *turn = timeline->switches.items;
    for (size_t index = 0; index < timeline->switches.count; index++, turn++)
        if (index + 1 == timeline->switches.count || turn[1].clock > turn->clock ||
            (timeline->follows_frees && turn[1].frees > turn->frees))
            timeline->last_switches.items[turn->thread] = index;
}

static void find_allocation(struct timeline *timeline, const union step *step)
{
    for (;;) {
        timeline->instructions += step->work + (step->kind == STEP_WORK ? step[1].operands[0] : 0);
        timeline->step = step;
        if (step->kind <= STEP_REALLOC)
            return;
        if (step->kind != STEP_END)
            step = step_after(step);
        else if (tape_reader_next(&timeline->reader))
            step = tape_stream(&timeline->reader, STREAM_STEPS);
        else
            return;
    }
}

struct timeline timeline_open(const struct tape *tape, enum oracle oracle, bool delays)
{
    static const union step start = {.kind = STEP_END};
    struct timeline timeline = {.reader = tape_reader_open(tape, 1U << STREAM_STEPS),
                                .oracle = oracle,
                                .follows_frees = oracle == ORACLE_PROGRAM && !delays};
    read_switches(&timeline, tape);
    find_last_turns(&timeline);
    find_allocation(&timeline, &start);
    return timeline;
}

void timeline_close(struct timeline *timeline)
{
    tape_reader_close(&timeline->reader);
    array_free(timeline->switches);
    array_free(timeline->last_switches);
}

static void switch_up_to(struct timeline *timeline, uint32_t frees)
{
    for (; timeline->next_switch < timeline->switches.count; timeline->next_switch++) {
        const struct thread_switch *change = &timeline->switches.items[timeline->next_switch];
        if (change->clock > timeline->clock || change->frees > frees)
            return;
        timeline->thread = change->thread;
    }
}

void timeline_allocation(struct timeline *timeline, bool resizes)
{
    const union step *step = timeline->step;
    switch_up_to(timeline, UINT32_MAX);
    timeline->owes_old_object = !resizes && step->kind == STEP_REALLOC &&
                                step[1].reallocation.dies_under >> timeline->oracle & 1;
    timeline->clock++;
    timeline->frees = 0;
    find_allocation(timeline, step_after(step));
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline->owes_old_object)
        switch_up_to(timeline, timeline->follows_frees ? timeline->frees++ : UINT32_MAX);
    timeline->owes_old_object = false;
}

bool has_ended(const struct timeline *timeline, uint32_t thread)
{
    return thread && timeline->last_switches.items[thread] < timeline->next_switch;
}
