#include "sim/runs/minimum_heap.h"

#include "allocators/real/libraries.h"
#include "sim/runs/heap_bound.h"
#include "sim/runs/heap_estimate.h"
#include "sim/runs/perform.h"
#include "sim/runs/remembered.h"
#include "support/fail.h"
#include "support/sizes.h"

enum {
    MOST_EVENTS_TO_SEARCH = 300000,   /* a longer trace's minimum is estimated */
    MOST_EVENTS_TO_REPEAT = 20000000, /* likewise, if the library grows by itself */
    SMALL_HEAP_BYTES =
        3 << 19, /* one block matters so much in it that its window has a larger budget */
    LEAST_WINDOW_PAGES = 24 /* more than the steps in which Serial's spaces and Immix's heap grow */
};

/* A replay's work is counted in objects allocated or traced, so that the search is repeatable. */
enum {
    WORK_TO_START = 10000,
    TRACED_BYTES_PER_WORK = 64,
    ACCESSES_PER_WORK = 8,
    ALLOCATED_BYTES_PER_WORK = 32 * PAGE_BYTES, /* for the pages of huge objects */
    WORK_FOR_WINDOW = 5000000,
    MOST_CHEAP_WORK = WORK_FOR_WINDOW / 4
};

struct search {
    const struct tape *tape;
    struct run_options options;
    struct bound bound;
    uint64_t work; /* of the last replay that fitted */
};

static bool fits(struct search *search, uint64_t bytes)
{
    struct run_result result;
    if (bytes > MOST_HEAP_BYTES)
        fail("%s: %s fits in no heap", search->tape->name, search->options.type->name);
    search->options.heap_bytes = bytes;
    perform_runs(search->tape, &search->options, &result, 1);
    if (result.fits)
        search->work =
            WORK_TO_START + result.clock + result.traced_bytes / TRACED_BYTES_PER_WORK +
            search->tape->summary->padded_bytes / ALLOCATED_BYTES_PER_WORK +
            (search->options.machine ? search->tape->summary->probes / ACCESSES_PER_WORK : 0);
    return result.fits;
}

/* Returns a heap on the grid that fits while the one below does not, above the step that `fails`.
 * The stride doubles until a heap fits, and then halves. */
static uint64_t find_fit(struct search *search, uint64_t fails, uint64_t stride)
{
    for (; !fits(search, heap_at(search->tape, fails + stride)); stride *= 2)
        fails += stride;
    while (stride /= 2)
        if (!fits(search, heap_at(search->tape, fails + stride)))
            fails += stride;
    return heap_at(search->tape, fails + 1);
}

/* Tries heaps of over `low` pages and up to `high`, and returns the largest that does not fit, or
 * 0. It tries them all if replays are cheap, and else as few as two, evenly spread. */
static uint64_t find_failure(struct search *search, uint64_t low, uint64_t high)
{
    if (high <= low)
        return 0;
    if (!fits(search, high * PAGE_BYTES))
        return high;
    uint64_t samples = MAX(WORK_FOR_WINDOW / search->work, 2);
    uint64_t stride = high * PAGE_BYTES <= SMALL_HEAP_BYTES && search->work <= MOST_CHEAP_WORK
                          ? 1
                          : divide_up(high - low, samples);
    for (uint64_t count = (high - low - 1) / stride; count; count--)
        if (!fits(search, (low + count * stride) * PAGE_BYTES))
            return low + count * stride;
    return 0;
}

/* A larger heap collects at other moments, so its survivors may pin more blocks, and it can fail
 * where a smaller one fits. The more a heap loses to fragmentation, the further up that happens. So
 * the minimum is raised until no failure is found in a window above it of half that loss. */
static uint64_t rise_above_failures(struct search *search, uint64_t minimum)
{
    for (uint64_t tried = 0;;) {
        uint64_t lost = minimum - MIN(search->bound.bytes, minimum);
        uint64_t top = (minimum + lost / 2) / PAGE_BYTES + LEAST_WINDOW_PAGES;
        uint64_t failure = find_failure(search, MAX(minimum / PAGE_BYTES, tried), top);
        if (!failure)
            return minimum;
        tried = top;
        minimum = find_fit(search, step_below(search->tape, (failure + 1) * PAGE_BYTES - 1), 1);
    }
}

static uint64_t search_upwards(const struct tape *tape, struct run_options options)
{
    struct search search = {tape, options, find_lower_bound(tape, options.type)};
    uint64_t fails = step_below(tape, search.bound.bytes);
    if (is_real(options.type)) /* each heap costs a run under Valgrind, so none is cheap */
        return find_fit(&search, fails, 4);
    if (total_events(&tape->summary->totals) > MOST_EVENTS_TO_SEARCH)
        return estimate_minimum(tape, options, search.bound);
    if (!search.bound.is_tight)
        return rise_above_failures(&search, find_fit(&search, fails, 4));
    if (heap_at(tape, fails + 1) >= search.bound.bytes + MOST_ROUNDING_BYTES)
        return heap_at(tape, fails + 1);
    return find_fit(&search, fails, 1);
}

/* Halves the range twice, so that with the run that found `growth` there are three. libgc grows by
 * a third at a time, so the range is the top quarter. */
static uint64_t estimate_downwards(struct search *search, uint64_t growth)
{
    const struct tape *tape = search->tape;
    uint64_t bound = find_lower_bound(tape, search->options.type).bytes;
    uint64_t low = step_below(tape, MAX(bound, growth / 4 * 3));
    uint64_t high = step_below(tape, growth - 1) + 1;
    for (int trial = 0; trial < 2 && low + 1 < high; trial++) {
        uint64_t middle = (low + high) / 2;
        *(fits(search, heap_at(tape, middle)) ? &high : &low) = middle;
    }
    return heap_at(tape, high);
}

/* A limit that the collector's own policy never reaches changes nothing, so it fits. Under that,
 * a limit may fail though a lower one fits, so the search goes down to the first failure. */
static uint64_t search_downwards(const struct tape *tape, struct run_options options)
{
    struct search search = {tape, options};
    uint64_t least = unlimited_growth(tape, options.type);
    if (total_events(&tape->summary->totals) > MOST_EVENTS_TO_REPEAT)
        return estimate_downwards(&search, least);
    uint64_t step = step_below(tape, least);
    for (; step; step--) {
        bool has_fewer_pages = heap_at(tape, step) / PAGE_BYTES < least / PAGE_BYTES;
        if (has_fewer_pages && !fits(&search, heap_at(tape, step)))
            break;
        least = heap_at(tape, step);
    }
    return heap_at(tape, step + 1);
}

uint64_t minimum_heap(const struct tape *tape, const struct manager_type *type,
                      const struct machine_spec *machine)
{
    return remembered_size(
        "minimum", grows_by_itself(type) ? search_downwards : search_upwards, tape,
        (struct run_options){.type = type, .machine = reads_clocks(type) ? machine : NULL});
}

bool raise_unlucky_heap(const struct tape *tape, struct run_options *options, uint64_t minimum)
{
    uint64_t wanted = options->heap_bytes;
    if (!minimum || wanted < minimum)
        return false;
    struct search search = {
        tape, {options->type, .machine = reads_clocks(options->type) ? options->machine : NULL}};
    if (fits(&search, wanted))
        return true;
    options->heap_bytes = find_fit(&search, step_below(tape, wanted), 1);
    fprintf(stderr, "heapsim: %s: %s fragments too much in a heap of %s, so the run has %s\n",
            tape->name, options->type->name, format_size(wanted).text,
            format_size(options->heap_bytes).text);
    return true;
}
