#include "sim/runs/minimum_heap.h"

#include "sim/replay/key.h"
#include "sim/replay/run.h"
#include "sim/runs/perform.h"
#include "support/cache_folder.h"
#include "support/fail.h"

enum {
    STEPS_TO_PEAK = 50,
    MOST_ROUNDING_BYTES = 12 * PAGE_BYTES /* of a heap that never fragments, to whole pages */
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

static bool fits(const struct tape *tape, struct run_options options, uint64_t step)
{
    struct run_result result;
    options.heap_bytes = heap_at(tape, step);
    perform_runs(tape, &options, &result, 1);
    return result.fits;
}

/* From the last step that cannot fit, the stride doubles until one does, and then halves. */
static uint64_t search(const struct tape *tape, struct run_options options)
{
    struct bound bound = find_lower_bound(tape, options.type);
    uint64_t fails = bound.bytes * STEPS_TO_PEAK / heap_at(tape, STEPS_TO_PEAK);
    if (bound.is_tight && heap_at(tape, fails + 1) >= bound.bytes + MOST_ROUNDING_BYTES)
        return heap_at(tape, fails + 1);

    uint64_t stride = bound.is_tight ? 1 : 4;
    for (; !fits(tape, options, fails + stride); stride *= 2) {
        fails += stride;
        if (heap_at(tape, fails) > MOST_HEAP_BYTES)
            fail("%s: %s fits in no heap", tape->name, options.type->name);
    }
    while (stride /= 2)
        if (!fits(tape, options, fails + stride))
            fails += stride;
    return heap_at(tape, fails + 1);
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

    bytes = search(tape, (struct run_options){.type = type, .machine = machine});
    g_autofree char *found = g_strdup_printf("%lu", bytes);
    if (path)
        g_file_set_contents(path, found, -1, NULL); /* failing to remember costs only time */
    return bytes;
}
