#include "sim/replay/key.h"
#include "sim/runs/applicability.h"
#include "sim/runs/sampling.h"
#include "sim/sweep/batches.h"
#include "sim/sweep/points.h"
#include "sim/sweep/sweep.h"
#include "support/fail.h"
#include "support/parallel.h"

enum { FEWEST_RAM_PAGES = 16 };

char *short_name(const char *path)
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
        is_unique &= other == path || !g_str_equal(other_name, name);
    }
    return g_utf8_make_valid(is_unique ? name : *path, -1);
}

static void refuse_namesake(const struct sweep *sweep, const struct sweep_trace *trace)
{
    for (guint index = 0; index < sweep->traces->len; index++) {
        const struct sweep_trace *other = sweep->traces->pdata[index];
        if (g_str_equal(other->path, trace->path))
            fail_usage("the trace %s is given twice", trace->path);
        if (g_str_equal(other->name, trace->name))
            fail_usage("%s and %s would both go by the name %s; rename one", other->path,
                       trace->path, trace->name);
    }
}

static void open_trace(void *item, void *context)
{
    struct sweep_trace *trace = item;
    trace->tape = tape_open(trace->path, ((struct sweep *)context)->grain);
    if (!trace->tape->summary->placements.measured_bytes)
        fail("%s: allocates nothing in its measured part, so there is nothing to compare",
             trace->path);
    warn_of_skewed_runs(trace->tape);
}

unsigned grain_in_sweep(const struct sweep *sweep, const struct manager_type *type)
{
    return (sweep->is_exact ? grain_for : quickest_grain)(&sweep->machine, type);
}

void open_traces(struct sweep *sweep, char **trace_paths)
{
    for (guint index = 0; index < sweep->types->len; index++) {
        unsigned grain = grain_in_sweep(sweep, sweep->types->pdata[index]);
        sweep->grain = sweep->grain ? MIN(sweep->grain, grain) : grain;
    }
    sweep->traces = g_ptr_array_new();
    for (char **path = trace_paths; *path; path++) {
        struct sweep_trace *trace = g_new(struct sweep_trace, 1);
        *trace = (struct sweep_trace){.path = *path, .name = name_trace(trace_paths, path)};
        refuse_namesake(sweep, trace);
        g_ptr_array_add(sweep->traces, trace);
    }
    for_each_in_parallel(sweep->traces, sweep->jobs, open_trace, sweep);
}

static char *stored_path(const struct sweep *sweep, const struct curve *curve, const char *folder,
                         const char *run)
{
    g_autofree char *key = run_key(curve->trace->tape, curve->type, &sweep->machine, run);
    return g_strdup_printf("%s/%s/%s.json", sweep->folder, folder, key);
}

/* In less memory than the live data every manager thrashes, so faults are counted from there. */
static void add_point(const struct sweep *sweep, struct curve *curve, enum oracle oracle,
                      struct heap_size heap)
{
    uint64_t live_pages = tape_peak(curve->trace->tape, ORACLE_LIVE) / PAGE_BYTES;
    bool is_sampled = curve->trace->tape->summary->is_sampled;
    uint64_t fewest_pages = is_sampled ? FEWEST_SAMPLED_RAM_PAGES : FEWEST_RAM_PAGES;
    struct sweep_point *point = g_new(struct sweep_point, 1);
    *point =
        (struct sweep_point){.options = {.type = curve->type,
                                         .oracle = oracle,
                                         .machine = &sweep->machine,
                                         .paging = {.smallest_ram = MAX(live_pages, fewest_pages),
                                                    .heap_only = sweep->pages_heap_only}},
                             .heap = heap};
    g_autofree char *label = heap_size_label(heap);
    g_autofree char *run =
        g_strjoin(" ", oracle_names[oracle], label, sweep->pages_heap_only ? "heap" : "process",
                  is_sampled ? "sampled" : "exact", NULL);
    point->path = stored_path(sweep, curve, "points", run);
    point->result = load_point(point->path);
    g_ptr_array_add(curve->points, point);
    if (!point->result)
        add_pending(curve, point);
}

static void skip(struct sweep *sweep, const struct sweep_trace *trace,
                 const struct manager_type *type, enum oracle oracle)
{
    g_autofree char *reason = why_skipped(trace->tape, type, oracle);
    json_auto_t *entry = json_pack("{sssoso}", "trace", trace->name, "manager",
                                   json_text(type->name), "reason", json_text(reason));
    if (!json_equal(entry, json_array_get(sweep->skipped, json_array_size(sweep->skipped) - 1)))
        json_array_append(sweep->skipped, entry);
}

static unsigned wanted_oracles(const struct sweep *sweep, const struct tape *tape,
                               const struct manager_type *type)
{
    if (type->class->kind == COLLECTOR)
        return 1U << ORACLE_REACH;
    if (sweep->oracles)
        return sweep->oracles;
    if (sweep->is_study && is_real(type) && tape_has_frees(tape)) /* the others cannot be adopted */
        return 1U << ORACLE_PROGRAM;
    return 1U << ORACLE_LIVE | 1U << ORACLE_REACH |
           (unsigned)tape_has_frees(tape) << ORACLE_PROGRAM;
}

/* Returns the oracles to run, a bit each. A manager that can run under none is at fault, and
 * otherwise the oracle is. What is at fault is refused if the user named it, and else skipped. */
static unsigned choose_oracles(struct sweep *sweep, const struct sweep_trace *trace,
                               const struct manager_type *type)
{
    unsigned wanted = wanted_oracles(sweep, trace->tape, type);
    unsigned possible = 0;
    char *reasons[ORACLE_COUNT];
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        reasons[oracle] = why_not_applicable(trace->tape, type, oracle);
        possible |= (unsigned)!reasons[oracle] << oracle;
    }
    bool blames_oracle = sweep->oracles ? possible : possible & wanted;
    bool is_named = blames_oracle ? sweep->oracles : sweep->types_are_named;
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        if (reasons[oracle] && wanted >> oracle & 1) {
            if (is_named)
                fail("%s", reasons[oracle]);
            skip(sweep, trace, type, oracle);
        }
        g_free(reasons[oracle]);
    }
    return wanted & possible;
}

static void add_curve(struct sweep *sweep, const struct sweep_trace *trace,
                      const struct manager_type *type)
{
    unsigned oracles = choose_oracles(sweep, trace, type);
    if (!oracles)
        return;
    struct curve *curve = g_new(struct curve, 1);
    *curve =
        (struct curve){.trace = trace,
                       .type = type,
                       .edition = type->class->edition ? type->class->edition(type) : g_strdup(""),
                       .points = g_ptr_array_new()};
    curve->minimum_path = stored_path(sweep, curve, "minima", "minimum");
    load_minimum(curve);
    for (guint index = 0; type->class->kind == COLLECTOR && index < sweep->heaps->len; index++)
        add_point(sweep, curve, ORACLE_REACH, g_array_index(sweep->heaps, struct heap_size, index));
    for (enum oracle oracle = 0; type->class->kind == ALLOCATOR && oracle < ORACLE_COUNT; oracle++)
        if (oracles >> oracle & 1)
            add_point(sweep, curve, oracle, (struct heap_size){HEAP_MINIMA});
    g_ptr_array_add(sweep->curves, curve);
}

static const char *skipped_text(const struct sweep *sweep, size_t index, const char *key)
{
    return json_string_value(json_object_get(json_array_get(sweep->skipped, index), key));
}

/* A line for each trace and reason, with all the managers that it stops. */
static void warn_of_skips(const struct sweep *sweep)
{
    json_auto_t *by_cause = json_object();
    for (size_t index = 0; index < json_array_size(sweep->skipped); index++) {
        g_autofree char *cause = g_strconcat(skipped_text(sweep, index, "trace"), ": ",
                                             skipped_text(sweep, index, "reason"), NULL);
        const char *others = json_string_value(json_object_get(by_cause, cause));
        put(by_cause, cause,
            json_sprintf("%s%s%s", others ? others : "", others ? ", " : "",
                         skipped_text(sweep, index, "manager")));
    }
    const char *cause;
    json_t *managers;
    json_object_foreach(by_cause, cause, managers)
    {
        fprintf(stderr, "heapsim: skipped for %s on %s\n", json_string_value(managers), cause);
    }
}

void plan_sweep(struct sweep *sweep)
{
    sweep->curves = g_ptr_array_new();
    sweep->skipped = json_array();
    for (guint trace = 0; trace < sweep->traces->len; trace++)
        for (guint type = 0; type < sweep->types->len; type++)
            add_curve(sweep, sweep->traces->pdata[trace], sweep->types->pdata[type]);
    if (!sweep->curves->len)
        fail("none of the managers can run: %s", skipped_text(sweep, 0, "reason"));
    warn_of_skips(sweep);

    make_folder(sweep->folder);
    for (const char *const *name = (const char *[]){"points", "minima", NULL}; *name; name++) {
        g_autofree char *folder = g_build_filename(sweep->folder, *name, NULL);
        make_folder(folder);
    }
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
    g_queue_clear(&curve->pending);
    g_free(curve->edition);
    g_free(curve->minimum_path);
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
    json_decref(sweep->options);
    json_decref(sweep->skipped);
}
