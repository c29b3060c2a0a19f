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
static bool is_unlimited(const struct tape *tape, const struct run_options *options)
{
    return options->machine && grows_by_itself(options->type) &&
           options->heap_bytes >= unlimited_growth(tape, options->type);
}

static struct library_log *open_log(const struct tape *tape, struct run_options options)
{
    if (is_unlimited(tape, &options))
        options.heap_bytes = MOST_HEAP_BYTES;
    return library_log_open(tape, &options);
}

static bool give_same_result(const struct tape *tape, const struct run_options *one,
                             const struct run_options *other)
{
    return one->type == other->type && one->machine == other->machine &&
           one->paging.ram == other->paging.ram &&
           one->paging.smallest_ram == other->paging.smallest_ram &&
           one->paging.heap_only == other->paging.heap_only && !other->checks &&
           !other->collection_log && is_unlimited(tape, one) && is_unlimited(tape, other);
}

void perform_runs(const struct tape *tape, const struct run_options *options,
                  struct run_result *results, size_t count)
{
    struct run_options *distinct = g_new(struct run_options, count);
    size_t *places = g_new(size_t, count);
    size_t made = 0;
    for (size_t index = 0; index < count; index++) {
        if (!made || !give_same_result(tape, &distinct[made - 1], &options[index]))
            distinct[made++] = options[index];
        places[index] = made - 1;
    }
    for (size_t index = 0; index < made; index++)
        if (is_real(distinct[index].type))
            distinct[index].prepared = open_log(tape, distinct[index]);
    replay_runs(tape, distinct, results, made);
    for (size_t index = count; index--;)
        results[index] = results[places[index]];
    for (size_t index = 0; index < made; index++)
        if (is_real(distinct[index].type))
            library_log_close(distinct[index].prepared);
    g_free(distinct);
    g_free(places);
}
