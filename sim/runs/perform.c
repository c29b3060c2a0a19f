#include "sim/runs/perform.h"

#include "allocators/real/libraries.h"
#include "allocators/real/log.h"
#include "sim/runs/heap_bound.h"
#include "sim/runs/remembered.h"
#include "support/fail.h"

static uint64_t grow_freely(const struct tape *tape, struct run_options options)
{
    struct run_result result;
    options.heap_bytes = MOST_HEAP_BYTES;
    perform_runs(tape, &options, &result, 1);
    if (!result.fits)
        fail("%s: %s fits in no heap", tape->name, options.type->name);
    return MAX(result.grown_bytes, 1);
}

uint64_t unlimited_growth(const struct tape *tape, const struct manager_type *type)
{
    return remembered_size("growth", grow_freely, tape, (struct run_options){.type = type});
}

/* A limit that the library never reaches changes nothing, so all such runs share one log. Runs with
 * no machine are a search's, which keeps no logs. */
static struct library_log *open_log(const struct tape *tape, struct run_options options)
{
    if (options.machine && grows_by_itself(options.type) &&
        options.heap_bytes >= unlimited_growth(tape, options.type))
        options.heap_bytes = MOST_HEAP_BYTES;
    return library_log_open(tape, &options);
}

void perform_runs(const struct tape *tape, const struct run_options *options,
                  struct run_result *results, size_t count)
{
    g_autofree struct run_options *ready = g_memdup2(options, count * sizeof *options);
    for (size_t index = 0; index < count; index++)
        if (is_real(options[index].type))
            ready[index].prepared = open_log(tape, options[index]);
    replay_runs(tape, ready, results, count);
    for (size_t index = 0; index < count; index++)
        if (is_real(options[index].type))
            library_log_close(ready[index].prepared);
}
