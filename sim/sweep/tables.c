/* What a sweep leaves for people and for the report. docs/running.md describes the files. */
#include "allocators/real/libraries.h"
#include "allocators/real/settings.h"
#include "sim/machine/settings.h"
#include "sim/runs/managers.h"
#include "sim/survey/sites.h"
#include "sim/sweep/folder.h"
#include "sim/sweep/points.h"
#include "sim/sweep/sweep.h"
#include "sim/tape/describe.h"
#include "sim/tape/xmx.h"
#include "support/csv.h"
#include "support/fingerprints.h"
#include "support/parallel.h"
#include "support/sizes.h"

static void write_cell(FILE *file, const json_t *value)
{
    fputc(',', file);
    if (json_is_string(value))
        write_csv_text(file, json_string_value(value));
    else if (json_is_integer(value))
        fprintf(file, "%lld", json_integer_value(value));
    else if (json_is_real(value))
        fprintf(file, "%.4f", json_real_value(value));
}

/* The members of "misses" become l1_misses and so on; lists are left out. */
static void write_members(FILE *file, json_t *object, const char *suffix, bool names)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (json_is_object(value))
            write_members(file, value, key, names);
        else if (!json_is_array(value) && names)
            fprintf(file, ",%s%s%s", key, *suffix ? "_" : "", suffix);
        else if (!json_is_array(value))
            write_cell(file, value);
    }
}

static void start_row(FILE *file, const struct curve *curve, const struct sweep_point *point)
{
    write_csv_text(file, curve->trace->name);
    for (const char *const *key = (const char *[]){"manager", "oracle", "heap", NULL}; *key; key++)
        write_cell(file, json_object_get(point->result, *key));
}

static void write_list(FILE *file, const struct curve *curve, const struct sweep_point *point,
                       const char *key)
{
    const json_t *list = json_object_get(point->result, key);
    for (size_t index = 0; index < json_array_size(list); index++) {
        start_row(file, curve, point);
        write_members(file, json_array_get(list, index), "", false);
        fputc('\n', file);
    }
}

/* The steps of memory size that a trace's paging curves share, both included. */
struct ram_range {
    unsigned first, last;
};

static uint64_t ram_at(const struct sweep_point *point, unsigned step)
{
    return ram_pages_at(point->options.paging.smallest_ram, step) * PAGE_BYTES;
}

/* The first step that has so many bytes. */
static unsigned step_holding(const struct sweep_point *point, uint64_t bytes)
{
    unsigned step = 0;
    while (step < RAM_STEPS - 1 && ram_at(point, step) < bytes)
        step++;
    return step;
}

/* From half of the live data and what is paged beside it, since much of the latter is idle, but
 * never below the live data; up to where the run fits. Its peak may be withheld, but its faults
 * also show where that is. */
static struct ram_range range_of_point(const struct sweep_point *point)
{
    bool is_whole = !point->options.paging.heap_only;
    uint64_t resident = is_whole ? get_count(point->result, "resident_bytes") : 0;
    uint64_t outside = is_whole ? get_count(point->result, "unmanaged_bytes") : 0;
    unsigned first = step_holding(point, MIN(ram_at(point, 0) + outside, resident) / 2);
    unsigned fitting =
        step_holding(point, MAX(resident, get_count(point->result, "footprint_bytes")));
    size_t faulting = json_array_size(json_object_get(point->result, "faults_by_ram"));
    return (struct ram_range){first, MAX(fitting, MIN(faulting, RAM_STEPS - 1))};
}

static struct ram_range range_of_trace(const struct sweep *sweep, const struct sweep_trace *trace)
{
    struct ram_range range = {RAM_STEPS, 0};
    for (guint index = 0; index < sweep->curves->len; index++) {
        const struct curve *curve = sweep->curves->pdata[index];
        for (guint each = 0; curve->trace == trace && each < curve->points->len; each++) {
            const struct sweep_point *point = curve->points->pdata[each];
            if (!get_count(point->result, "footprint_bytes"))
                continue;
            struct ram_range own = range_of_point(point);
            range = (struct ram_range){MIN(range.first, own.first), MAX(range.last, own.last)};
        }
    }
    return range;
}

static void write_paging(FILE *file, const struct curve *curve, const struct sweep_point *point,
                         struct ram_range range)
{
    if (!get_count(point->result, "footprint_bytes"))
        return;
    for (unsigned step = range.first; step <= range.last; step++) {
        uint64_t faults = json_integer_value(
            json_array_get(json_object_get(point->result, "faults_by_ram"), step));
        start_row(file, curve, point);
        fprintf(file, ",%lu,%lu,%lu\n", ram_at(point, step), faults,
                get_count(point->result, "cycles") + faults * fault_cycles(point->options.machine));
    }
}

static void write_rows(const struct sweep *sweep, const struct output outputs[TABLES])
{
    FILE *results = outputs[RESULTS].stream;
    fputs(PAGING_HEADER, outputs[PAGING].stream);
    fputs(PAUSES_HEADER, outputs[PAUSES].stream);
    fputs(UTILISATION_HEADER, outputs[UTILISATION].stream);
    fputs(MEMORY_HEADER, outputs[MEMORY].stream);
    for (guint index = 0; index < sweep->curves->len; index++) {
        const struct curve *curve = sweep->curves->pdata[index];
        struct ram_range range = range_of_trace(sweep, curve->trace);
        for (guint each = 0; each < curve->points->len; each++) {
            const struct sweep_point *point = curve->points->pdata[each];
            if (!index && !each) {
                fputs("trace", results);
                write_members(results, point->result, "", true);
                fputc('\n', results);
            }
            write_csv_text(results, curve->trace->name);
            write_members(results, point->result, "", false);
            fputc('\n', results);
            write_paging(outputs[PAGING].stream, curve, point, range);
            write_list(outputs[PAUSES].stream, curve, point, "pause_lengths");
            write_list(outputs[UTILISATION].stream, curve, point, "utilisation");
            write_list(outputs[MEMORY].stream, curve, point, "memory");
        }
    }
}

/* The variables with which a program would run with that malloc. Empty for any other manager. */
static json_t *describe_environment(const struct manager_type *type)
{
    json_t *environment = json_array();
    if (!is_real(type) || type->class->kind != ALLOCATOR)
        return environment;
    g_autofree char *path = library_path(type);
    g_autofree char *preload = g_strconcat("LD_PRELOAD=", path, NULL);
    json_array_append_new(environment, json_text(preload));
    g_auto(GStrv) settings = library_settings(type);
    for (char **setting = settings; *setting; setting++)
        json_array_append_new(environment, json_text(*setting));
    return environment;
}

/* All that the report needs to know of a manager, so that to it a name is only text. */
static json_t *describe_manager(const struct manager_type *type)
{
    uint64_t delay = chosen_delay(type);
    bool is_resized = chosen_sizing(choices_of(type)) != SIZING_FIXED;
    g_autofree char *family = g_strndup(type->name, strcspn(type->name, ":"));
    g_autofree char *amount = spell_size(delay);
    g_autofree char *option = g_strconcat(":delay=", amount, NULL);
    g_autoptr(GString) undelayed = g_string_new(type->name);
    if (delay)
        g_string_replace(undelayed, option, "", 1);
    return json_pack("{sosssosbsbsososo}", "name", json_text(type->name), "kind",
                     kind_name(type->class->kind), "family", json_text(family), "real",
                     is_real(type), "aided", delay || is_resized, "delay_bytes", json_count(delay),
                     "undelayed", json_text(undelayed->str), "environment",
                     describe_environment(type));
}

/* By collector of the VM's. Empty unless the trace can tell, and the least heap was searched for.
 */
static json_t *describe_least_xmx(const struct sweep *sweep, const struct sweep_trace *trace)
{
    json_t *by_manager = json_object();
    struct xmx_needs needs = xmx_needs_of(trace->tape);
    for (guint index = 0; needs.is_known && index < sweep->curves->len; index++) {
        const struct curve *curve = sweep->curves->pdata[index];
        for (guint each = 0; curve->trace == trace && each < curve->points->len; each++) {
            const struct sweep_point *point = curve->points->pdata[each];
            uint64_t minimum = get_count(point->result, "minimum_heap_bytes");
            const char *name = point->options.type->name;
            if (minimum && has_xmx(name))
                put_count(by_manager, name, least_xmx(needs, name, minimum));
        }
    }
    return by_manager;
}

static void write_manifest(const struct sweep *sweep, struct output outputs[TABLES])
{
    json_auto_t *manifest =
        json_pack("{sissssso}", "format", SWEEP_FORMAT, "version", HEAPSIM_VERSION, "fingerprint",
                  simulator_fingerprint, "machine", describe_machine(&sweep->machine));
    json_t *managers = put(manifest, "managers", json_array());
    for (guint index = 0; index < sweep->types->len; index++)
        json_array_append_new(managers, describe_manager(sweep->types->pdata[index]));
    json_t *traces = put(manifest, "traces", json_array());
    for (guint index = 0; index < sweep->traces->len; index++) {
        const struct sweep_trace *trace = sweep->traces->pdata[index];
        json_t *described = json_pack("{ss}", "name", trace->name);
        json_object_update_new(described, describe_trace(trace->tape));
        put(described, "covers_process",
            json_boolean(trace->tape->summary->totals.events[EVENT_TOUCH]));
        put(described, "least_xmx_bytes", describe_least_xmx(sweep, trace));
        put(described, "sites", trace->sites);
        put(described, "how_to_name_sites",
            json_pack("s?", how_to_name_sites(trace->tape, trace->sites)));
        put(described, "held", describe_held_bytes(trace->tape));
        json_array_append_new(traces, described);
    }
    json_object_set(manifest, "options", sweep->options);
    json_object_set(manifest, "skipped", sweep->skipped);
    json_t *checksums = put(manifest, "checksums", json_object());
    for (enum table table = 0; table < MANIFEST; table++) {
        g_autofree char *checksum = table_checksum(&outputs[table]);
        put(checksums, table_names[table], json_string(checksum));
    }
    write_json(outputs[MANIFEST].stream, manifest);
}

/* That takes a pass over the trace, so it is stored like a point. */
static void find_sites(void *item, void *context)
{
    struct sweep_trace *trace = item;
    g_autofree char *folder = g_build_filename(((struct sweep *)context)->folder, "sites", NULL);
    g_autofree char *path =
        g_strdup_printf("%s/%s-%s.json", folder, trace->tape->checksum, simulator_fingerprint);
    trace->sites = load_point(path);
    if (trace->sites)
        return;
    trace->sites = describe_sites(trace->tape, RANKED_SITES);
    make_folder(folder);
    store_point(path, trace->sites);
}

/* All are written out before any replaces its forerunner, and under a lock, so they always
 * come from one sweep. */
void write_tables(const struct sweep *sweep)
{
    for_each_in_parallel(sweep->traces, sweep->jobs, find_sites, (void *)sweep);
    struct output outputs[TABLES];
    for (int table = 0; table < TABLES; table++) {
        g_autofree char *path = g_build_filename(sweep->folder, table_names[table], NULL);
        outputs[table] = output_open(path);
    }
    write_rows(sweep, outputs);
    write_manifest(sweep, outputs);
    replace_tables(sweep->folder, outputs);
}
