#include "sim/replay/pauses.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { SHORTEST_WINDOW_POWER = -7 };

/* Some worst window starts with a pause, unless that would take it past the end of the run. Then
 * the last window holds those pauses, and perhaps more. */
static uint64_t most_paused(const pause_list *pauses, uint64_t run_cycles, uint64_t window)
{
    const struct pause *items = pauses->items;
    uint64_t most = 0;
    uint64_t inside = 0; /* of the pauses from `first` to before `next` */
    for (size_t first = 0, next = 0; first < pauses->count; inside -= items[first++].cycles) {
        uint64_t end = items[first].start + window;
        for (; next < pauses->count && items[next].start < end; next++)
            inside += items[next].cycles;
        uint64_t last_end = items[next - 1].start + items[next - 1].cycles;
        most = MAX(most, inside - (last_end - MIN(last_end, end)));
    }
    uint64_t in_last = 0;
    for (size_t index = pauses->count;
         index-- && items[index].start + items[index].cycles > run_cycles - window;)
        in_last +=
            items[index].start + items[index].cycles - MAX(items[index].start, run_cycles - window);
    return MAX(most, in_last);
}

static int shortest_first(const void *one, const void *other)
{
    uint64_t first = ((const struct pause *)one)->cycles;
    uint64_t second = ((const struct pause *)other)->cycles;
    return (first > second) - (first < second);
}

static uint64_t percentile(const pause_list *sorted, unsigned percent)
{
    return sorted->items[divide_up(sorted->count * percent, 100) - 1].cycles;
}

static double next_window(double milliseconds)
{
    double next = ldexp(2, ilogb(milliseconds));
    for (int round = 10; round <= 100; round *= 10)
        if (milliseconds < round && round < next)
            return round;
    return next;
}

void summarise_pauses(pause_list *pauses, uint64_t run_cycles, double cycles_a_millisecond,
                      struct pause_summary *summary)
{
    *summary = (struct pause_summary){.count = pauses->count};
    if (!pauses->count)
        return;
    double milliseconds = ldexp(1, SHORTEST_WINDOW_POWER);
    for (uint64_t window = 0; window < run_cycles && summary->window_count < MOST_WINDOWS;
         summary->window_count++, milliseconds = next_window(milliseconds)) {
        window = summary->windows[summary->window_count] =
            CLAMP((uint64_t)llround(milliseconds * cycles_a_millisecond), 1, run_cycles);
        summary->utilisation[summary->window_count] =
            1 - (double)most_paused(pauses, run_cycles, window) / (double)window;
    }
    for (size_t index = 0; index < pauses->count; index++) {
        uint64_t cycles = pauses->items[index].cycles;
        summary->total += cycles;
        summary->by_length[cycles > 1 ? g_bit_storage(cycles - 1) : 0]++;
    }
    qsort(pauses->items, pauses->count, sizeof *pauses->items, shortest_first);
    summary->median = percentile(pauses, 50);
    summary->p90 = percentile(pauses, 90);
    summary->p99 = percentile(pauses, 99);
    summary->longest = percentile(pauses, 100);
}
