/* Runs a sweep's points in batches, each of which unpacks its tape once. */
#include "sim/minimum_heap.h"
#include "support/parallel.h"
#include "sweep/points.h"
#include "sweep/sweep.h"

#include <unistd.h>

enum { MOST_POINTS_IN_BATCH = 16 };

struct batch {
    const struct curve *curve;
    size_t count;
    struct sweep_point *points[MOST_POINTS_IN_BATCH];
};

struct progress {
    int done, total;
};

static void report(struct progress *progress, int more, const struct curve *curve, const char *what)
{
    int done = g_atomic_int_add(&progress->done, more) + more;
    fprintf(stderr, "[%d/%d %s] %s %s\n", done, progress->total, what, curve->trace->name,
            curve->type->name);
}

static GPtrArray *pending_points(const struct curve *curve)
{
    GPtrArray *pending = g_ptr_array_new();
    for (guint index = 0; index < curve->points->len; index++)
        if (!((struct sweep_point *)curve->points->pdata[index])->result)
            g_ptr_array_add(pending, curve->points->pdata[index]);
    return pending;
}

static bool uses_minimum(const struct sweep_point *point)
{
    return point->options.type->kind == COLLECTOR && point->heap.unit == HEAP_MINIMA;
}

static void find_minimum(void *item, void *progress)
{
    struct curve *curve = item;
    curve->minimum_heap =
        minimum_heap(curve->trace->tape, curve->type,
                     ((struct sweep_point *)curve->points->pdata[0])->options.machine);
    report(progress, 1, curve, "minimum heaps");
}

static void find_minima(const struct sweep *sweep)
{
    g_autoptr(GPtrArray) curves = g_ptr_array_new();
    for (guint index = 0; index < sweep->curves->len; index++) {
        g_autoptr(GPtrArray) pending = pending_points(sweep->curves->pdata[index]);
        bool needed = false;
        for (guint point = 0; point < pending->len; point++)
            needed |= uses_minimum(pending->pdata[point]);
        if (needed)
            g_ptr_array_add(curves, sweep->curves->pdata[index]);
    }
    for_each_in_parallel(curves, sweep->jobs, find_minimum,
                         &(struct progress){0, (int)curves->len});
}

static json_t *describe_point(const struct curve *curve, const struct sweep_point *point,
                              const struct run_result *result)
{
    json_t *described = describe_run(&point->options, point->heap,
                                     uses_minimum(point) ? curve->minimum_heap : 0, result);
    json_t *faults = put(described, "faults_by_ram", json_array());
    for (unsigned step = 0; step < RAM_STEPS && result->faults_by_ram[step]; step++)
        json_array_append_new(faults, json_count(result->faults_by_ram[step]));
    return described;
}

static void run_batch(void *item, void *progress)
{
    const struct batch *batch = item;
    struct run_options options[MOST_POINTS_IN_BATCH];
    struct run_result results[MOST_POINTS_IN_BATCH];
    for (size_t index = 0; index < batch->count; index++)
        options[index] = batch->points[index]->options;
    replay_runs(batch->curve->trace->tape, options, results, batch->count);
    for (size_t index = 0; index < batch->count; index++) {
        struct sweep_point *point = batch->points[index];
        point->result = describe_point(batch->curve, point, &results[index]);
        store_point(point->path, point->result);
    }
    report(progress, (int)batch->count, batch->curve, "points");
}

/* A generous guess: spaces peak at different times, and the machine's tables add to them. */
static uint64_t host_bytes(const struct tape *tape, const struct run_options *options)
{
    uint64_t heap = options->type->kind == COLLECTOR
                        ? MIN(options->heap_bytes, 2 * tape->summary->padded_bytes)
                        : tape_peak(tape, options->oracle);
    return 2 * heap + 16 * tape->summary->slots;
}

/* As few batches as fit a job's share of half the memory, but at least `fewest`. Points are dealt
 * round, so the slow small heaps are spread out. */
static void add_batches(GPtrArray *batches, const struct curve *curve, uint64_t fewest, int jobs)
{
    g_autoptr(GPtrArray) pending = pending_points(curve);
    uint64_t bytes = 0;
    for (guint index = 0; index < pending->len; index++) {
        struct sweep_point *point = pending->pdata[index];
        if (curve->type->kind == COLLECTOR)
            point->options.heap_bytes =
                heap_size_bytes(point->heap, curve->trace->tape, curve->minimum_heap);
        bytes += host_bytes(curve->trace->tape, &point->options);
    }
    uint64_t share = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2 / jobs;
    uint64_t count = MAX(divide_up(pending->len, MOST_POINTS_IN_BATCH), divide_up(bytes, share));
    count = MIN(MAX(count, fewest), pending->len);
    for (guint first = 0; first < count; first++) {
        struct batch *batch = g_new0(struct batch, 1);
        batch->curve = curve;
        for (guint index = first; index < pending->len; index += count)
            batch->points[batch->count++] = pending->pdata[index];
        g_ptr_array_add(batches, batch);
    }
}

void run_sweep(struct sweep *sweep)
{
    find_minima(sweep);
    struct progress progress = {0};
    uint64_t busy_curves = 0;
    for (guint index = 0; index < sweep->curves->len; index++) {
        const struct curve *curve = sweep->curves->pdata[index];
        g_autoptr(GPtrArray) pending = pending_points(curve);
        progress.total += (int)curve->points->len;
        progress.done += (int)(curve->points->len - pending->len);
        busy_curves += pending->len > 0;
    }
    if (progress.done)
        fprintf(stderr, "[%d/%d points] already done\n", progress.done, progress.total);

    /* A few batches for each job let them finish together. */
    uint64_t wanted = sweep->jobs > 1 ? 2 * sweep->jobs : 1;
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(g_free);
    for (guint index = 0; busy_curves && index < sweep->curves->len; index++)
        add_batches(batches, sweep->curves->pdata[index], divide_up(wanted, busy_curves),
                    sweep->jobs);
    for_each_in_parallel(batches, sweep->jobs, run_batch, &progress);
}
