#include "real/schedule.h"

#include "support/number_map.h"

static void read_switches(struct schedule *schedule, const struct tape *tape)
{
    struct tape_reader reader = tape_reader_open(tape, 1U << STREAM_THREADS);
    struct number_map numbers = {0}; /* each one too high */
    array_push(schedule->last_switches, 0);
    number_map_set(&numbers, 0, 1);
    while (tape_reader_next(&reader)) {
        const struct thread_switch *switches = tape_stream(&reader, STREAM_THREADS);
        size_t count = reader.streams[STREAM_THREADS].count / sizeof *switches;
        for (size_t index = 0; index < count; index++) {
            struct thread_switch change = switches[index];
            if (!number_map_get(&numbers, change.thread)) {
                array_push(schedule->last_switches, 0);
                number_map_set(&numbers, change.thread, schedule->last_switches.count);
            }
            change.thread = number_map_get(&numbers, change.thread) - 1;
            schedule->last_switches.items[change.thread] = schedule->switches.count;
            array_push(schedule->switches, change);
        }
    }
    number_map_free(&numbers);
    tape_reader_close(&reader);
}

static void find_allocation(struct schedule *schedule, const union step *step)
{
    for (;;) {
        schedule->instructions += step->work + (step->kind == STEP_WORK ? step[1].operands[0] : 0);
        schedule->step = step;
        if (step->kind <= STEP_REALLOC)
            return;
        if (step->kind != STEP_END)
            step = step_after(step);
        else if (tape_reader_next(&schedule->reader))
            step = tape_stream(&schedule->reader, STREAM_STEPS);
        else
            return;
    }
}

struct schedule schedule_open(const struct tape *tape, enum oracle oracle, bool delays)
{
    static const union step start = {.kind = STEP_END};
    struct schedule schedule = {.reader = tape_reader_open(tape, 1U << STREAM_STEPS),
                                .oracle = oracle,
                                .follows_frees = oracle == ORACLE_PROGRAM && !delays};
    read_switches(&schedule, tape);
    find_allocation(&schedule, &start);
    return schedule;
}

void schedule_close(struct schedule *schedule)
{
    tape_reader_close(&schedule->reader);
    array_free(schedule->switches);
    array_free(schedule->last_switches);
}

static void switch_up_to(struct schedule *schedule, uint32_t frees)
{
    for (; schedule->next_switch < schedule->switches.count; schedule->next_switch++) {
        const struct thread_switch *change = &schedule->switches.items[schedule->next_switch];
        if (change->clock > schedule->clock || change->frees > frees)
            return;
        schedule->thread = change->thread;
    }
}

void schedule_allocation(struct schedule *schedule, bool resizes)
{
    const union step *step = schedule->step;
    switch_up_to(schedule, UINT32_MAX);
    schedule->owes_old_object = !resizes && step->kind == STEP_REALLOC &&
                                step[1].reallocation.dies_under >> schedule->oracle & 1;
    schedule->clock++;
    schedule->frees = 0;
    find_allocation(schedule, step_after(step));
}

void schedule_free(struct schedule *schedule)
{
    if (!schedule->owes_old_object)
        switch_up_to(schedule, schedule->follows_frees ? schedule->frees++ : UINT32_MAX);
    schedule->owes_old_object = false;
}

bool has_ended(const struct schedule *schedule, uint32_t thread)
{
    return thread && schedule->last_switches.items[thread] < schedule->next_switch;
}
