/* The searches go first, and then the points. A task has succeeded if its results are in the
 * folder; Slurm's accounts, which not every cluster keeps, are not consulted. */
#include "sim/sweep/cluster.h"

#include "sim/sweep/points.h"
#include "sim/sweep/task.h"
#include "support/fail.h"

enum { MOST_ATTEMPTS = 3, REPLAYS_IN_TASK = 8 };

#define MOST_BATCH_BYTES (UINT64_C(2) << 30)
#define PROGRAM_BYTES (UINT64_C(256) << 20) /* besides the batch */

struct task {
    struct batch batch;
    uint64_t bytes; /* to ask for */
    int failures;
};

void prepare_cluster(const struct sweep *sweep, struct slurm *slurm, char **trace_paths)
{
    for (char **path = trace_paths; *path; path++)
        if (g_str_equal(*path, "-") ||
            (g_file_test(*path, G_FILE_TEST_EXISTS) && !g_file_test(*path, G_FILE_TEST_IS_REGULAR)))
            fail_usage("%s: with --slurm a trace must be a file that the nodes can read", *path);
    contact_slurm(slurm);
    share_tapes(sweep->folder);
}

/* A sweep's batches keep to half of the job's memory. */
static void add_task(GArray *queue, struct batch batch)
{
    struct task task = {batch, PROGRAM_BYTES + 2 * batch.host_bytes};
    g_array_append_val(queue, task);
}

static char *last_line(char *text)
{
    char *ending = strrchr(g_strstrip(text), '\n');
    return ending ? ending + 1 : text;
}

/* Counts a failure, and says so or ends the sweep. */
static void note_failure(struct task *task, const char *log_path)
{
    const struct curve *curve = task->batch.curve;
    g_autofree char *log = NULL;
    if (!g_file_get_contents(log_path, &log, NULL, NULL))
        log = g_strdup("there is none: the task never started, or its node lacks this folder");
    if (g_regex_match_simple("oom.kill|exceeded.*memory", log, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        task->bytes *= 2;
    if (++task->failures == MOST_ATTEMPTS)
        fail("a task for %s on %s failed %d times; its log is %s (%s)", curve->type->name,
             curve->trace->name, MOST_ATTEMPTS, log_path, *log ? last_line(log) : "empty");
    fprintf(stderr, "heapsim: a task for %s on %s failed, and will run again; its log is %s\n",
            curve->type->name, curve->trace->name, log_path);
}

/* Loads a task's results, and queues what is missing. Each such point gets a task to itself, in
 * case the batch was too much for a limit of time or memory. */
static void collect(GArray *queue, struct task task, const char *log_path,
                    struct progress *progress)
{
    struct batch *batch = &task.batch;
    if (!batch->count) {
        load_minimum(batch->curve);
        progress->done += batch->curve->minimum_heap != 0;
        if (!batch->curve->minimum_heap) {
            note_failure(&task, log_path);
            g_array_append_val(queue, task);
        }
        return;
    }
    bool has_failed = false;
    for (size_t index = 0; index < batch->count; index++) {
        struct sweep_point *point = batch->points[index];
        point->result = load_point(point->path);
        progress->done += point->result != NULL;
        if (point->result)
            continue;
        if (!has_failed)
            note_failure(&task, log_path);
        has_failed = true;
        struct task again = {{batch->curve, 1, {point}}, task.bytes, task.failures};
        g_array_append_val(queue, again);
    }
}

/* A network file system remembers that a file was absent, until its folder is opened again. */
static void notice_new_files(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    GDir *listing = g_dir_open(folder, 0, NULL);
    g_clear_pointer(&listing, g_dir_close);
}

static char *make_job_folder(const struct sweep *sweep)
{
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *folder = g_strdup_printf("%s/slurm/heapsim-%.8s", sweep->folder, unique);
    make_folder(folder);
    return absolute_path(folder);
}

/* Runs as many tasks from the head of the queue as an array may hold. */
static void run_array(const struct sweep *sweep, const struct slurm *slurm, GArray *queue,
                      struct progress *progress)
{
    g_autofree char *folder = make_job_folder(sweep);
    g_autofree char *tasks_path = g_build_filename(folder, "tasks.json", NULL);
    struct job_array array = {folder, tasks_path, queue->len};
    if (slurm->most_in_array)
        array.count = MIN(array.count, (guint)slurm->most_in_array);
    json_auto_t *tasks = json_array();
    for (guint index = 0; index < array.count; index++) {
        const struct task *task = &g_array_index(queue, struct task, index);
        json_array_append_new(tasks, describe_task(sweep, &task->batch));
        array.task_bytes = MAX(array.task_bytes, task->bytes);
    }
    save_json(tasks_path, tasks);
    run_job_array(slurm, &array);

    const struct batch *first = &g_array_index(queue, struct task, 0).batch;
    notice_new_files(first->count ? first->points[0]->path : first->curve->minimum_path);
    for (guint index = 0; index < array.count; index++) {
        g_autofree char *log_path = task_log_path(&array, index);
        struct task task = g_array_index(queue, struct task, index);
        task.bytes = array.task_bytes;
        collect(queue, task, log_path, progress);
    }
    g_array_remove_range(queue, 0, array.count);
}

static int costliest_task_first(const void *one, const void *other)
{
    double first = ((const struct task *)one)->batch.cost;
    double second = ((const struct task *)other)->batch.cost;
    return (first < second) - (first > second);
}

static void run_queue(const struct sweep *sweep, const struct slurm *slurm, GArray *queue,
                      struct progress progress, const char *what)
{
    g_array_sort(queue, costliest_task_first);
    while (queue->len) {
        run_array(sweep, slurm, queue, &progress);
        fprintf(stderr, "[%d/%d %s]\n", progress.done, progress.total, what);
    }
}

void run_sweep_on_cluster(struct sweep *sweep, const struct slurm *slurm)
{
    struct progress points = start_progress(sweep);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(struct task));
    for (guint index = 0; index < sweep->curves->len; index++)
        if (needs_search(sweep->curves->pdata[index]))
            add_task(queue, search_batch(sweep->curves->pdata[index]));
    run_queue(sweep, slurm, queue, (struct progress){0, (int)queue->len}, "minimum heaps");

    for (guint index = 0; index < sweep->curves->len; index++) {
        struct curve *curve = sweep->curves->pdata[index];
        while (curve->pending.length)
            add_task(queue,
                     take_batch(curve, REPLAYS_IN_TASK * plain_cost(curve), MOST_BATCH_BYTES));
    }
    run_queue(sweep, slurm, queue, points, "points");
}
