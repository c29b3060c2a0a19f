#include "sim/minimum_heap.h"

#include "support/cache_folder.h"
#include "support/fingerprints.h"

enum { STEPS_TO_PEAK = 50 };

static uint64_t heap_at(const struct tape *tape, uint64_t step)
{
    return divide_up(step * MAX(tape_peak(tape, ORACLE_REACH), STEPS_TO_PEAK), STEPS_TO_PEAK);
}

static bool fits(const struct tape *tape, const struct manager_type *type, uint64_t step)
{
    struct run_result result;
    replay_runs(tape, &(struct run_options){.type = type, .heap_bytes = heap_at(tape, step)},
                &result, 1);
    return result.fits;
}

/* No collector fits in the peak itself. From there the stride doubles until one fits. */
static uint64_t search(const struct tape *tape, const struct manager_type *type)
{
    uint64_t fails = STEPS_TO_PEAK;
    uint64_t stride = 16;
    for (; !fits(tape, type, fails + stride); stride *= 2)
        fails += stride;
    while (stride /= 2)
        if (!fits(tape, type, fails + stride))
            fails += stride;
    return heap_at(tape, fails + 1);
}

uint64_t minimum_heap(const struct tape *tape, const struct manager_type *type)
{
    g_autofree char *key = g_strjoin("-", tape->checksum, simulator_fingerprint, type->name, NULL);
    g_autofree char *path = tape->cache_path ? cache_entry_path(key) : NULL;
    g_autofree char *text = NULL;
    guint64 bytes;
    if (path && g_file_get_contents(path, &text, NULL, NULL) &&
        g_ascii_string_to_unsigned(text, 10, 1, UINT64_MAX, &bytes, NULL))
        return bytes;

    bytes = search(tape, type);
    g_autofree char *found = g_strdup_printf("%lu", bytes);
    if (path)
        g_file_set_contents(path, found, -1, NULL); /* failing to remember costs only time */
    return bytes;
}
