/* Runs a sweep on this computer's threads. A free thread starts an early point if one is left,
 * or else a search, because points wait for it. Otherwise it takes its share of the remaining work
 * from the costliest curve that is ready. Batches are thus few, which saves unpacking, and shrink
 * so as to end together. */
#include "sim/sweep/batches.h"
#include "sim/sweep/early_answer.h"
#include "sim/sweep/memory_limit.h"
#include "support/parallel.h"
#include "support/progress.h"

#include <sys/resource.h>

struct worker {
    double cost; /* of its batch; 0 if it has none */
    gint64 start_time;
};

struct schedule {
    GMutex lock; /* over the rest, and the curves' pending points */
    GCond search_ended, memory_freed;
    GQueue unsearched, ready; /* a curve is in neither during its search, or once all is taken */
    GQueue early;             /* of batches, of one point each */
    unsigned unfinished_early;
    const struct sweep *sweep;
    gint64 start_time;
    double done_cost, undone_cost; /* of the searches too */
    GPtrArray *workers;
    double pending_cost;
    double finished_cost, finished_time;
    uint64_t worker_bytes;              /* for a batch of more than one point */
    uint64_t running_bytes, most_bytes; /* for all the batches under way */
    struct progress searches, points;
};

static double cost_of_pending(const struct curve *curve)
{
    double cost = 0;
    for (const GList *link = curve->pending.head; link; link = link->next)
        cost += ((const struct sweep_point *)link->data)->cost;
    return cost;
}

static int costliest_curve_first(const void *one, const void *other, void *unused)
{
    (void)unused;
    return cost_of_pending(one) >= cost_of_pending(other) ? -1 : 1;
}

static void enqueue(struct schedule *schedule, struct curve *curve)
{
    if (curve->pending.length)
        g_queue_insert_sorted(needs_search(curve) ? &schedule->unsearched : &schedule->ready, curve,
                              costliest_curve_first, NULL);
}

/* The batches under way are taken to advance at the pace of those that have finished. */
static double fair_share(const struct schedule *schedule)
{
    double pace = schedule->finished_cost / MAX(schedule->finished_time, 1);
    double cost = schedule->pending_cost;
    for (guint index = 0; index < schedule->workers->len; index++) {
        const struct worker *worker = schedule->workers->pdata[index];
        cost +=
            fmax(worker->cost - pace * (double)(g_get_monotonic_time() - worker->start_time), 0);
    }
    return cost / schedule->workers->len;
}

/* Returns false once there is nothing left to start. */
static bool start_batch(struct schedule *schedule, struct worker *worker, struct batch *batch)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&schedule->lock);
    while (!schedule->early.length && !schedule->unsearched.length && !schedule->ready.length) {
        if (schedule->searches.done == schedule->searches.total)
            return false;
        g_cond_wait(&schedule->search_ended, &schedule->lock);
    }
    if (schedule->early.length) {
        g_autofree struct batch *early = g_queue_pop_head(&schedule->early);
        *batch = *early;
    } else if (schedule->unsearched.length) {
        *batch = search_batch(g_queue_pop_head(&schedule->unsearched));
    } else {
        double share = schedule->workers->len > 1 ? fair_share(schedule) : INFINITY;
        *batch = take_batch(g_queue_pop_head(&schedule->ready), share, schedule->worker_bytes);
        schedule->pending_cost -= batch->cost;
        enqueue(schedule, batch->curve);
    }
    /* Even batches of one point may be too large to run side by side. */
    while (schedule->running_bytes &&
           schedule->running_bytes + batch->host_bytes > schedule->most_bytes)
        g_cond_wait(&schedule->memory_freed, &schedule->lock);
    schedule->running_bytes += batch->host_bytes;
    *worker = (struct worker){batch->cost, g_get_monotonic_time()};
    return true;
}

static void report(const struct schedule *schedule, struct progress *progress, int more,
                   const struct curve *curve, const char *what)
{
    progress->done += more;
    fprintf(stderr, "[%d/%d %s] %s %s%s\n", progress->done, progress->total, what,
            curve->trace->name, curve->type->name,
            describe_wait(schedule->start_time, schedule->done_cost, schedule->undone_cost).text);
}

static void end_batch(struct schedule *schedule, struct worker *worker, const struct batch *batch)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&schedule->lock);
    schedule->done_cost += batch->cost;
    schedule->undone_cost -= batch->cost;
    if (batch->count) {
        schedule->finished_cost += batch->cost;
        schedule->finished_time += (double)(g_get_monotonic_time() - worker->start_time);
        report(schedule, &schedule->points, (int)batch->count, batch->curve, "points");
    } else {
        enqueue(schedule, batch->curve);
        g_cond_broadcast(&schedule->search_ended);
        report(schedule, &schedule->searches, 1, batch->curve, "minimum heaps");
    }
    if (batch->count && is_early(schedule->sweep, batch->points[0]) &&
        !--schedule->unfinished_early)
        print_early_answer(schedule->sweep);
    worker->cost = 0;
    schedule->running_bytes -= batch->host_bytes;
    g_cond_broadcast(&schedule->memory_freed);
}

static void work(void *worker, void *schedule)
{
    for (struct batch batch; start_batch(schedule, worker, &batch);) {
        run_batch(&batch);
        end_batch(schedule, worker, &batch);
    }
}

static bool is_capped(int resource)
{
    struct rlimit cap;
    return getrlimit(resource, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY;
}

static void add_curve(struct schedule *schedule, struct curve *curve)
{
    schedule->undone_cost +=
        cost_of_pending(curve) + (needs_search(curve) ? search_batch(curve).cost : 0);
    for (GList *link = curve->pending.head; link; link = link->next) {
        if (!is_early(schedule->sweep, link->data))
            continue;
        g_queue_unlink(&curve->pending, link);
        g_queue_push_head_link(&curve->pending, link);
        struct batch batch = take_batch(curve, 0, 0);
        g_queue_push_tail(&schedule->early, g_memdup2(&batch, sizeof batch));
        schedule->unfinished_early++;
        break;
    }
    schedule->pending_cost += cost_of_pending(curve);
    enqueue(schedule, curve);
}

void run_sweep(struct sweep *sweep)
{
    g_autoptr(GPtrArray) workers = g_ptr_array_new_with_free_func(g_free);
    struct schedule schedule = {.sweep = sweep,
                                .start_time = g_get_monotonic_time(),
                                .workers = workers,
                                .points = start_progress(sweep)};
    for (guint index = 0; index < sweep->curves->len; index++)
        add_curve(&schedule, sweep->curves->pdata[index]);
    schedule.searches.total = (int)schedule.unsearched.length;
    int count = CLAMP(schedule.points.total - schedule.points.done, 1, sweep->jobs);
    while ((int)workers->len < count)
        g_ptr_array_add(workers, g_new0(struct worker, 1));
    schedule.most_bytes = memory_limit("/");
    /* A ulimit counts address space, of which a point reserves far more than it uses, so under one
     * there is none to spare for batches. */
    if (!is_capped(RLIMIT_AS) && !is_capped(RLIMIT_DATA))
        schedule.worker_bytes = schedule.most_bytes / 2 / count;
    for_each_in_parallel(workers, count, work, &schedule);
}
