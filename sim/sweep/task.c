#include "sim/sweep/task.h"

#include "sim/runs/managers.h"
#include "support/cache_folder.h"
#include "support/fail.h"
#include "support/fingerprints.h"

void share_tapes(const char *sweep_folder)
{
    g_autofree char *folder = g_build_filename(sweep_folder, "slurm", "tapes", NULL);
    make_folder(folder);
    use_cache_folder(folder);
}

/* JSON holds only UTF-8, and a path may be any bytes. */
static void put_bytes(json_t *task, const char *key, const char *text)
{
    g_autofree char *escaped = g_strescape(text, NULL);
    put(task, key, json_string(escaped));
}

static char *get_bytes(const json_t *task, const char *key)
{
    const char *escaped = json_string_value(json_object_get(task, key));
    if (!escaped)
        fail("the task has no '%s', so its file is damaged or from another build of heapsim", key);
    return g_strcompress(escaped);
}

static void put_path(json_t *task, const char *key, const char *path)
{
    g_autofree char *absolute = absolute_path(path);
    put_bytes(task, key, absolute);
}

static char *name_build(void)
{
    return g_strjoin("-", HEAPSIM_VERSION, simulator_fingerprint, NULL);
}

/* The machine goes as its bytes, which the same build reads alike. Its name would not do: `host`
 * differs from node to node, and a file may change. */
json_t *describe_task(const struct sweep *sweep, const struct batch *batch)
{
    const struct curve *curve = batch->curve;
    g_autofree char *build = name_build();
    g_autofree char *machine =
        g_base64_encode((const guchar *)&sweep->machine, sizeof sweep->machine);
    json_t *task = json_object();
    put_bytes(task, "build", build);
    put_path(task, "folder", sweep->folder);
    put_path(task, "trace", curve->trace->path);
    put_bytes(task, "checksum", curve->trace->tape->checksum);
    put_bytes(task, "manager", curve->type->name);
    put_bytes(task, "edition", curve->edition);
    put_bytes(task, "machine", machine);
    put_count(task, "grain", sweep->grain);
    put(task, "pages_heap_only", json_boolean(sweep->pages_heap_only));

    g_autoptr(GString) heaps = g_string_new("");
    unsigned oracles = 0;
    for (size_t index = 0; index < batch->count; index++) {
        g_autofree char *label = heap_size_label(batch->points[index]->heap);
        if (curve->type->class->kind == COLLECTOR)
            g_string_append_printf(heaps, "%s%s", index ? "," : "", label);
        else
            oracles |= 1U << batch->points[index]->options.oracle;
    }
    put_bytes(task, "heaps", heaps->str);
    put_count(task, "oracles", oracles);
    put(task, "is_search", json_boolean(!batch->count));
    return task;
}

static void require_same(const json_t *task, const char *key, const char *found, const char *what)
{
    g_autofree char *expected = get_bytes(task, key);
    if (!g_str_equal(expected, found))
        fail("%s on %s is not the one that the sweep began with (%s, not %s)", what,
             g_get_host_name(), found, expected);
}

static struct machine_spec read_machine(const json_t *task)
{
    g_autofree char *text = get_bytes(task, "machine");
    gsize bytes;
    g_autofree struct machine_spec *machine = (void *)g_base64_decode(text, &bytes);
    if (bytes != sizeof *machine)
        fail("the task's machine is damaged");
    return *machine;
}

/* A task is a sweep of one curve, which stores its points and writes no tables. */
static void run_as_sweep(const json_t *task)
{
    g_autofree char *folder = get_bytes(task, "folder");
    g_autofree char *trace = get_bytes(task, "trace");
    g_autofree char *manager = get_bytes(task, "manager");
    g_autofree char *heaps = get_bytes(task, "heaps");
    const char *cores = g_getenv("SLURM_CPUS_PER_TASK");
    struct sweep sweep = {.folder = folder,
                          .machine = read_machine(task),
                          .types = g_ptr_array_new(),
                          .types_are_named = true,
                          .heaps = parse_heap_sizes(*heaps ? heaps : "1x"),
                          .oracles = get_count(task, "oracles"),
                          .pages_heap_only = json_is_true(json_object_get(task, "pages_heap_only")),
                          .grain = get_count(task, "grain"),
                          .jobs = cores ? MAX((int)g_ascii_strtoll(cores, NULL, 10), 1) : 1};
    add_managers(sweep.types, manager);
    share_tapes(folder);
    open_traces(&sweep, (char *[]){trace, NULL});
    plan_sweep(&sweep);
    struct curve *curve = sweep.curves->pdata[0];
    require_same(task, "checksum", curve->trace->tape->checksum, trace);
    require_same(task, "edition", curve->edition, manager);
    if (json_is_true(json_object_get(task, "is_search")))
        run_batch(&(struct batch){.curve = curve});
    else
        run_sweep(&sweep);
    free_sweep(&sweep);
}

void run_task(const char *path, size_t index)
{
    json_error_t error;
    json_auto_t *tasks = json_load_file(path, 0, &error);
    if (!tasks)
        fail("cannot read the tasks in %s: %s", path, error.text);
    const json_t *task = json_array_get(tasks, index);
    if (!task)
        fail("%s has no task %zu", path, index);
    g_autofree char *build = name_build();
    require_same(task, "build", build, "the build of heapsim");
    run_as_sweep(task);
}
