#include "sim/runs/minimum_heap.h"

#include "allocators/real/libraries.h"
#include "sim/replay/key.h"
#include "sim/replay/run.h"
#include "sim/runs/perform.h"
#include "support/cache_folder.h"
#include "support/fail.h"

enum {
    STEPS_TO_PEAK = 50,
    MOST_ROUNDING_BYTES = 12 * PAGE_BYTES, /* of a heap that never fragments, to whole pages */
    SMALL_HEAP_BYTES =
        3 << 19, /* one block matters so much in it that its window has a larger budget */
    SLIGHT_LOSS_PERCENT = 12, /* of a heap, to fragmentation and metadata */
    LEAST_WINDOW_PAGES = 24 /* more than the steps in which Serial's spaces and Immix's heap grow */
};

/* A replay's work is counted in objects allocated or traced, so that the search is repeatable. */
enum {
    WORK_TO_START = 10000,
    TRACED_BYTES_PER_WORK = 64,
    ACCESSES_PER_WORK = 8,
    WORK_FOR_WINDOW = 5000000,
    MOST_CHEAP_WORK = WORK_FOR_WINDOW / 4
};

#define MOST_HEAP_BYTES (UINT64_C(1) << 44)

struct bound {
    uint64_t bytes;
    bool is_tight;
};

/* The peak of the room that the reachable objects take in this collector. No smaller heap fits. */
static struct bound find_lower_bound(const struct tape *tape, const struct manager_type *type)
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

static uint64_t heap_at(const struct tape *tape, uint64_t step)
{
    return divide_up(step * MAX(tape_peak(tape, ORACLE_REACH), STEPS_TO_PEAK), STEPS_TO_PEAK);
}

/* The last step of the grid whose heap is at most so many bytes. */
static uint64_t step_below(const struct tape *tape, uint64_t bytes)
{
    return bytes * STEPS_TO_PEAK / heap_at(tape, STEPS_TO_PEAK);
}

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
 * the minimum is raised until no failure is found in a window above it of half that loss.
 * Where the loss is slight, failures are rare and replays in the window collect almost as often as
 * at the minimum, so it is searched only if they are cheap. */
static uint64_t rise_above_failures(struct search *search, uint64_t minimum)
{
    for (uint64_t tried = 0;;) {
        uint64_t lost = minimum - MIN(search->bound.bytes, minimum);
        if (!tried && search->work > MOST_CHEAP_WORK && lost < minimum / 100 * SLIGHT_LOSS_PERCENT)
            return minimum;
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
    if (!search.bound.is_tight)
        return rise_above_failures(&search, find_fit(&search, fails, 4));
    if (heap_at(tape, fails + 1) >= search.bound.bytes + MOST_ROUNDING_BYTES)
        return heap_at(tape, fails + 1);
    return find_fit(&search, fails, 1);
}

/* A limit that the collector's own policy never reaches changes nothing, so it fits. Under that,
 * a limit may fail though a lower one fits, so the search goes down to the first failure. */
static uint64_t search_downwards(const struct tape *tape, struct run_options options)
{
    struct search search = {tape, options};
    struct run_result unlimited;
    options.heap_bytes = MOST_HEAP_BYTES;
    perform_runs(tape, &options, &unlimited, 1);
    if (!unlimited.fits)
        fail("%s: %s fits in no heap", tape->name, options.type->name);
    uint64_t least = MAX(unlimited.grown_bytes, 1);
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
    machine = reads_clocks(type) ? machine : NULL;
    g_autofree char *key = run_key(tape, type, machine, "minimum");
    g_autofree char *path = tape->cache_path ? cache_entry_path(key) : NULL;
    g_autofree char *text = NULL;
    guint64 bytes;
    if (path && g_file_get_contents(path, &text, NULL, NULL) &&
        g_ascii_string_to_unsigned(text, 10, 1, UINT64_MAX, &bytes, NULL))
        return bytes;

    bytes = (grows_by_itself(type) ? search_downwards : search_upwards)(
        tape, (struct run_options){.type = type, .machine = machine});
    g_autofree char *found = g_strdup_printf("%lu", bytes);
    if (path)
        g_file_set_contents(path, found, -1, NULL); /* failing to remember costs only time */
    return bytes;
}
