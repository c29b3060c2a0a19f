#include "machine/settings.h"
#include "support/fail.h"
#include "support/fingerprints.h"
#include "support/parallel.h"
#include "sweep/points.h"
#include "sweep/sweep.h"

#include <errno.h>

enum { FEWEST_RAM_PAGES = 16 };

static char *short_name(const char *path)
{
    char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, ".gz"))
        name[strlen(name) - strlen(".gz")] = 0;
    char *ending = strrchr(name, '.');
    if (ending && ending > name)
        *ending = 0;
    return name;
}

/* A trace goes by its file's name, or by its whole path if another has the same. */
static char *name_trace(char **paths, char **path)
{
    g_autofree char *name = short_name(*path);
    bool is_unique = *name;
    for (char **other = paths; *other; other++) {
        g_autofree char *other_name = short_name(*other);
        if (other != path && g_str_equal(*other, *path))
            fail_usage("the trace %s is given twice", *path);
        is_unique &= other == path || !g_str_equal(other_name, name);
    }
    return g_utf8_make_valid(is_unique ? name : *path, -1);
}

static void open_trace(void *item, void *context)
{
    struct sweep_trace *trace = item;
    const struct sweep *sweep = context;
    unsigned grain = UINT_MAX;
    for (guint index = 0; index < sweep->types->len; index++)
        grain = MIN(grain, grain_for(&sweep->machine, sweep->types->pdata[index]));
    trace->tape = tape_open(trace->path, grain);
    if (!trace->tape->summary->placements.measured_bytes)
        fail("%s: allocates nothing in its measured part, so there is nothing to compare",
             trace->path);
}

/* The name covers all that the result depends on, so a stale point is never found. */
static char *point_path(const struct sweep *sweep, const struct curve *curve,
                        const struct sweep_point *point)
{
    g_autofree char *heap = heap_size_label(point->heap);
    json_t *machine = describe_machine(&sweep->machine);
    g_autofree char *settings = json_dumps(machine, JSON_COMPACT);
    json_decref(machine);
    g_autofree char *edition = curve->type->edition ? curve->type->edition(curve->type) : NULL;
    g_autofree char *key = g_strjoin(" ", HEAPSIM_VERSION, simulator_fingerprint,
                                     curve->trace->tape->checksum, settings, curve->type->name,
                                     oracle_names[point->options.oracle], heap, edition, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strdup_printf("%s/points/%.32s.json", sweep->folder, hash);
}

/* In less memory than the live data every manager thrashes, so the paging curves start there. */
static void add_point(const struct sweep *sweep, struct curve *curve, enum oracle oracle,
                      struct heap_size heap)
{
    uint64_t live_pages = tape_peak(curve->trace->tape, ORACLE_LIVE) / PAGE_BYTES;
    struct sweep_point *point = g_new(struct sweep_point, 1);
    *point =
        (struct sweep_point){.options = {.type = curve->type,
                                         .oracle = oracle,
                                         .machine = &sweep->machine,
                                         .paging.smallest_ram = MAX(live_pages, FEWEST_RAM_PAGES)},
                             .heap = heap};
    point->path = point_path(sweep, curve, point);
    point->result = load_point(point->path);
    g_ptr_array_add(curve->points, point);
}

static void add_curve(struct sweep *sweep, const struct sweep_trace *trace,
                      const struct manager_type *type)
{
    struct curve *curve = g_new(struct curve, 1);
    *curve = (struct curve){.trace = trace, .type = type, .points = g_ptr_array_new()};
    for (guint index = 0; type->kind == COLLECTOR && index < sweep->heaps->len; index++)
        add_point(sweep, curve, ORACLE_REACH, g_array_index(sweep->heaps, struct heap_size, index));
    for (enum oracle oracle = 0; type->kind == ALLOCATOR && oracle < ORACLE_COUNT; oracle++)
        if (sweep->oracles ? sweep->oracles >> oracle & 1
                           : oracle != ORACLE_PROGRAM || tape_has_frees(trace->tape))
            add_point(sweep, curve, oracle, (struct heap_size){HEAP_MINIMA});
    g_ptr_array_add(sweep->curves, curve);
}

void plan_sweep(struct sweep *sweep, char **trace_paths)
{
    sweep->traces = g_ptr_array_new();
    sweep->curves = g_ptr_array_new();
    for (char **path = trace_paths; *path; path++) {
        struct sweep_trace *trace = g_new(struct sweep_trace, 1);
        *trace = (struct sweep_trace){.path = *path, .name = name_trace(trace_paths, path)};
        refuse_as_table(sweep, *path);
        g_ptr_array_add(sweep->traces, trace);
    }
    for_each_in_parallel(sweep->traces, sweep->jobs, open_trace, sweep);

    g_autofree char *points = g_build_filename(sweep->folder, "points", NULL);
    if (g_mkdir_with_parents(points, 0777) != 0)
        fail("cannot make the folder %s: %s", points, g_strerror(errno));
    for (guint trace = 0; trace < sweep->traces->len; trace++)
        for (guint type = 0; type < sweep->types->len; type++)
            add_curve(sweep, sweep->traces->pdata[trace], sweep->types->pdata[type]);
}

static void free_curve(struct curve *curve)
{
    for (guint index = 0; index < curve->points->len; index++) {
        struct sweep_point *point = curve->points->pdata[index];
        json_decref(point->result);
        g_free(point->path);
        g_free(point);
    }
    g_ptr_array_unref(curve->points);
    g_free(curve);
}

void free_sweep(struct sweep *sweep)
{
    for (guint index = 0; index < sweep->curves->len; index++)
        free_curve(sweep->curves->pdata[index]);
    for (guint index = 0; index < sweep->traces->len; index++) {
        struct sweep_trace *trace = sweep->traces->pdata[index];
        tape_close(trace->tape);
        g_free(trace->name);
        g_free(trace);
    }
    g_ptr_array_unref(sweep->curves);
    g_ptr_array_unref(sweep->traces);
    g_ptr_array_unref(sweep->types);
    g_array_unref(sweep->heaps);
}
