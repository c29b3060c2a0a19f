#include "oracle/placements.h"

typedef unsigned __int128 wide;

static void file_deaths(const struct byte_clock *timeline, enum oracle oracle,
                        struct placement *placement)
{
    const struct history *history = timeline->history;
    const struct trace_totals *totals = &history->totals;
    wide drag = 0;
    for (uint32_t object = 1; object <= totals->objects; object++) {
        uint64_t bytes = history->records.items[object].bytes;
        uint32_t death = death_time(history, object, oracle);
        if (death == NEVER)
            placement->never_freed_bytes += bytes;
        else
            timeline->freed[death] += bytes;
        if (death == NEVER && death_time(history, object, ORACLE_REACH) != NEVER)
            placement->leaked_bytes += bytes;

        uint32_t from = MAX(history->states.items[object].last_use, totals->objects_before_begin);
        uint32_t to = MIN(death, totals->objects);
        if (to > from)
            drag += (wide)bytes * (timeline->allocated[to] - timeline->allocated[from]);
    }
    placement->drag = (double)drag;
}

/* Leaves `freed` zero again. */
static void follow_held_bytes(const struct byte_clock *timeline, uint64_t measured_bytes,
                              struct placement *placement)
{
    const struct trace_totals *totals = &timeline->history->totals;
    uint64_t start = timeline->allocated[totals->objects_before_begin];
    uint64_t slice = MAX(divide_up(measured_bytes, CURVE_POINTS), 1);
    uint64_t held = 0;
    size_t point = 0;
    wide integral = 0;
    for (uint32_t clock = 1; clock <= totals->objects; clock++) {
        uint64_t bytes = timeline->allocated[clock] - timeline->allocated[clock - 1];
        held += bytes;
        if (clock <= totals->objects_before_begin) {
            placement->peak_before_begin = MAX(placement->peak_before_begin, held);
        } else {
            while (timeline->allocated[clock] - start > (point + 1) * slice)
                point++;
            placement->peak_clock = held > placement->peak_bytes ? clock : placement->peak_clock;
            placement->peak_bytes = MAX(placement->peak_bytes, held);
            placement->curve[point] = MAX(placement->curve[point], held);
            integral += (wide)held * bytes;
        }
        held -= timeline->freed[clock];
        timeline->freed[clock] = 0;
        if (clock == totals->objects_before_begin) {
            placement->peak_bytes = held;
            placement->peak_clock = clock;
        }
    }
    placement->average_bytes = measured_bytes ? integral / measured_bytes : placement->peak_bytes;
}

static size_t timeline_bytes(const struct history *history)
{
    return 2 * ((size_t)history->totals.objects + 1) * sizeof(uint64_t);
}

struct byte_clock byte_clock_start(const struct history *history)
{
    size_t clocks = (size_t)history->totals.objects + 1;
    struct byte_clock timeline = {.history = history,
                                  .allocated = memory_reserve(timeline_bytes(history))};
    memory_prefer_huge_pages(timeline.allocated, timeline_bytes(history));
    timeline.freed = timeline.allocated + clocks;
    for (size_t clock = 1; clock < clocks; clock++)
        timeline.allocated[clock] =
            timeline.allocated[clock - 1] + history->records.items[clock].bytes;
    return timeline;
}

void byte_clock_free(struct byte_clock *timeline)
{
    memory_release(timeline->allocated, timeline_bytes(timeline->history));
}

void measure_placements(const struct byte_clock *timeline, struct placements *placements)
{
    const struct trace_totals *totals = &timeline->history->totals;
    *placements =
        (struct placements){.measured_bytes = totals->allocated_bytes -
                                              timeline->allocated[totals->objects_before_begin]};
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        file_deaths(timeline, oracle, &placements->by_oracle[oracle]);
        follow_held_bytes(timeline, placements->measured_bytes, &placements->by_oracle[oracle]);
    }
}
