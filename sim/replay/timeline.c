#include "sim/replay/timeline.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { LOWEST, HIGHEST, LAST };
enum { STEPS_TO_THE_PEAK = 100 };

static void add_to_span(struct memory_point span[POINTS_OF_A_SPAN], struct memory_point point)
{
    if (!point.number)
        return;
    if (!span[LAST].number || point.resident_pages < span[LOWEST].resident_pages)
        span[LOWEST] = point;
    if (!span[LAST].number || point.resident_pages > span[HIGHEST].resident_pages)
        span[HIGHEST] = point;
    if (point.number > span[LAST].number)
        span[LAST] = point;
}

static void double_spans(struct timeline *timeline)
{
    struct memory_point merged[TIMELINE_SPANS][POINTS_OF_A_SPAN] = {0};
    for (unsigned span = 0; span < TIMELINE_SPANS; span++)
        for (unsigned index = 0; index < POINTS_OF_A_SPAN; index++)
            add_to_span(merged[span / 2], timeline->spans[span][index]);
    memcpy(timeline->spans, merged, sizeof merged);
    timeline->span_shift++;
}

static void add_point(struct timeline *timeline, uint64_t cycles, uint64_t heap, uint64_t resident)
{
    struct memory_point *latest = &timeline->latest;
    *latest =
        (struct memory_point){MAX(cycles, latest->cycles), heap, resident, latest->number + 1};
    while (latest->cycles >> timeline->span_shift >= TIMELINE_SPANS)
        double_spans(timeline);
    add_to_span(timeline->spans[latest->cycles >> timeline->span_shift], *latest);
}

void timeline_add(struct timeline *timeline, const struct machine *machine, uint64_t cycles)
{
    uint64_t resident = resident_pages(machine);
    uint64_t peak = machine->peak_resident;
    if (peak > MAX(timeline->highest, resident))
        add_point(timeline, cycles, MIN(peak - machine->outside_at_peak, machine->peak_pages),
                  peak);
    add_point(timeline, cycles, machine->touched_pages, resident);
    timeline->highest = MAX(peak, resident);
    uint64_t step = timeline->highest / STEPS_TO_THE_PEAK;
    timeline->quiet_from = resident - step; /* it may wrap, and so does the test */
    timeline->quiet_pages = 2 * step + 1;
}

static int earliest_first(const void *one, const void *other)
{
    const struct memory_point *first = one;
    const struct memory_point *second = other;
    return (first->number > second->number) - (first->number < second->number);
}

unsigned timeline_points(const struct timeline *timeline,
                         struct memory_point points[TIMELINE_SPANS * POINTS_OF_A_SPAN])
{
    memcpy(points, timeline->spans, sizeof timeline->spans);
    qsort(points, (size_t)TIMELINE_SPANS * POINTS_OF_A_SPAN, sizeof *points, earliest_first);
    unsigned count = 0;
    for (unsigned index = 0; index < TIMELINE_SPANS * POINTS_OF_A_SPAN; index++)
        if (points[index].number > (count ? points[count - 1].number : 0))
            points[count++] = points[index];
    return count;
}
