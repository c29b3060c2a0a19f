#include "sim/sweep/batches.h"

#include "sim/runs/minimum_heap.h"
#include "sim/runs/perform.h"
#include "sim/sweep/points.h"

/* A search takes about so many replays, in heaps of up to so many times the reachable bytes. */
enum { SEARCH_REPLAYS = 3, SEARCH_PEAKS = 4 };

static bool uses_minimum(const struct sweep_point *point)
{
    return point->options.type->class->kind == COLLECTOR && point->heap.unit == HEAP_MINIMA;
}

/* Collections grow as the inverse of the spare room, which is at least a step of the minimum heap's
 * grid. That makes 1x cost three plain replays, and 1.25x little more than one. */
static double expected_cost(const struct curve *curve, const struct sweep_point *point)
{
    const double least_room = 0.02;
    double ratio = point->heap.amount;
    if (point->heap.unit == HEAP_BYTES)
        ratio /= (double)tape_peak(curve->trace->tape, ORACLE_REACH);
    bool collects = curve->type->class->kind == COLLECTOR && ratio >= 1;
    return plain_cost(curve) * (1 + (collects ? 2 * least_room / (ratio - 1 + least_room) : 0));
}

static int costliest_first(const void *one, const void *other, void *unused)
{
    (void)unused;
    double first = ((const struct sweep_point *)one)->cost;
    double second = ((const struct sweep_point *)other)->cost;
    return (first < second) - (first > second);
}

void add_pending(struct curve *curve, struct sweep_point *point)
{
    point->cost = expected_cost(curve, point);
    g_queue_insert_sorted(&curve->pending, point, costliest_first, NULL);
}

/* A generous guess: spaces peak at different times, and the tables by slot and by cache line
 * add to them. */
static uint64_t host_bytes(const struct tape *tape, const struct run_options *options)
{
    uint64_t heap = options->type->class->kind == COLLECTOR
                        ? MIN(options->heap_bytes, 2 * tape->summary->padded_bytes)
                        : tape_peak(tape, options->oracle);
    uint64_t lines = 0;
    for (int level = 0; options->machine && level < CACHE_LEVELS; level++)
        lines +=
            (uint64_t)options->machine->caches[level].sets * options->machine->caches[level].ways;
    return 2 * heap + 16 * (tape->summary->slots + lines);
}

bool needs_search(const struct curve *curve)
{
    for (const GList *link = curve->pending.head; link && !curve->minimum_heap; link = link->next)
        if (uses_minimum(link->data))
            return true;
    return false;
}

struct batch search_batch(struct curve *curve)
{
    const struct tape *tape = curve->trace->tape;
    struct run_options largest = {.type = curve->type,
                                  .heap_bytes = SEARCH_PEAKS * tape_peak(tape, ORACLE_REACH)};
    return (struct batch){.curve = curve,
                          .cost = SEARCH_REPLAYS * plain_cost(curve),
                          .host_bytes = host_bytes(tape, &largest)};
}

struct batch take_batch(struct curve *curve, double most_cost, uint64_t most_bytes)
{
    const struct tape *tape = curve->trace->tape;
    struct batch batch = {.curve = curve};
    while (curve->pending.head && batch.count < MOST_POINTS_IN_BATCH) {
        struct sweep_point *point = curve->pending.head->data;
        if (curve->type->class->kind == COLLECTOR)
            point->options.heap_bytes = heap_size_bytes(point->heap, tape, curve->minimum_heap);
        uint64_t bytes = batch.host_bytes + host_bytes(tape, &point->options);
        if (batch.count && (batch.cost + point->cost > most_cost || bytes > most_bytes))
            break;
        batch.points[batch.count++] = g_queue_pop_head(&curve->pending);
        batch.cost += point->cost;
        batch.host_bytes = bytes;
    }
    return batch;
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

static void run_points(const struct batch *batch)
{
    struct run_options options[MOST_POINTS_IN_BATCH];
    struct run_result results[MOST_POINTS_IN_BATCH];
    for (size_t index = 0; index < batch->count; index++)
        options[index] = batch->points[index]->options;
    const struct tape *tape = batch->curve->trace->tape;
    perform_runs(tape, options, results, batch->count);
    for (size_t index = 0; index < batch->count; index++) {
        struct sweep_point *point = batch->points[index];
        if (!results[index].fits && uses_minimum(point) &&
            raise_unlucky_heap(tape, &point->options, batch->curve->minimum_heap))
            perform_runs(tape, &point->options, &results[index], 1);
        point->result = describe_point(batch->curve, point, &results[index]);
        store_point(point->path, point->result);
    }
}

void run_batch(const struct batch *batch)
{
    struct curve *curve = batch->curve;
    if (batch->count) {
        run_points(batch);
    } else {
        curve->minimum_heap =
            minimum_heap(curve->trace->tape, curve->type,
                         ((struct sweep_point *)curve->points->pdata[0])->options.machine);
        store_minimum(curve);
    }
}

struct progress start_progress(const struct sweep *sweep)
{
    struct progress progress = {0};
    for (guint index = 0; index < sweep->curves->len; index++) {
        const struct curve *curve = sweep->curves->pdata[index];
        progress.total += (int)curve->points->len;
        progress.done += (int)(curve->points->len - curve->pending.length);
    }
    if (progress.done)
        fprintf(stderr, "[%d/%d points] already done\n", progress.done, progress.total);
    return progress;
}
