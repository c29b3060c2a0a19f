#include "oracle/sites.h"

#include "oracle/site_names.h"

enum { RANKED_SITES = 40 };

/* What becomes of an object in the program as it is. */
enum fate { LATE, LEAKED, UNUSED, FATES };

static const char *const fate_names[FATES] = {"late", "leaked", "unused"};

struct site {
    uint32_t index; /* of its name */
    uint64_t objects, allocated_bytes;
    uint64_t peak_bytes[ORACLE_COUNT];
    double drag[FATES], teardown_drag;
    uint64_t idle_at_peak[FATES];
    double rank;
};

struct survey {
    const struct history *history;
    const struct byte_clock *timeline;
    const struct placements *placements;
    const uint32_t *last_needs;
    enum oracle actual; /* how the program really frees */
    uint32_t *merged;
};

/* The object is held, and not needed, at the clocks after `from` and up to `to`. */
struct idleness {
    uint32_t from, to;
    enum fate fate;
};

static struct idleness idleness_of(const struct survey *survey, uint32_t object)
{
    const struct history *history = survey->history;
    const struct object_record *record = &history->records.items[object];
    enum fate unfreed = record->reach == NEVER ? UNUSED : LEAKED;
    struct idleness idle = {
        .from = MAX(survey->last_needs[object], history->totals.objects_before_begin),
        .to = MIN(death_time(history, object, survey->actual), history->totals.objects),
        .fate = survey->actual == ORACLE_REACH ? UNUSED
                : record->program == NEVER     ? unfreed
                                               : LATE};
    idle.from = MIN(idle.from, idle.to);
    return idle;
}

static void add_object(const struct survey *survey, struct site *site, uint32_t object)
{
    const struct history *history = survey->history;
    const uint64_t *allocated = survey->timeline->allocated;
    uint64_t bytes = history->records.items[object].bytes;
    bool is_measured = object > history->totals.objects_before_begin;
    site->objects += is_measured;
    site->allocated_bytes += is_measured ? bytes : 0;
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        uint64_t peak = survey->placements->by_oracle[oracle].peak_clock;
        if (object <= peak && death_time(history, object, oracle) >=
                                  MAX(peak, history->totals.objects_before_begin + 1))
            site->peak_bytes[oracle] += bytes;
    }
    struct idleness idle = idleness_of(survey, object);
    uint32_t last_use = CLAMP(history->states.items[object].last_use, idle.from, idle.to);
    uint64_t peak = survey->placements->by_oracle[survey->actual].peak_clock;
    site->drag[idle.fate] += (double)bytes * (double)(allocated[idle.to] - allocated[idle.from]);
    site->teardown_drag += (double)bytes * (double)(allocated[last_use] - allocated[idle.from]);
    site->idle_at_peak[idle.fate] += idle.from < peak && peak <= idle.to ? bytes : 0;
}

/* How far the peak would fall if the site's objects of that fate were freed at their last need. The
 * timeline's `freed` holds the program's own frees, and is left so. */
static uint64_t find_saving(const struct survey *survey, const uint32_t *objects,
                            const uint32_t *end, enum fate fate)
{
    const struct history *history = survey->history;
    uint64_t *freed = survey->timeline->freed;
    uint64_t peak = 0;
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (const uint32_t *object = objects; object < end; object++) {
            struct idleness idle = idleness_of(survey, *object);
            uint64_t bytes = idle.fate == fate ? sign * history->records.items[*object].bytes : 0;
            freed[idle.from] += bytes;
            freed[idle.to] -= bytes;
        }
        uint64_t gone = 0;
        for (uint32_t clock = 1; sign > 0 && clock <= history->totals.objects;
             gone += freed[clock++])
            if (clock > history->totals.objects_before_begin)
                peak = MAX(peak, survey->timeline->allocated[clock] - gone);
    }
    return survey->placements->by_oracle[survey->actual].peak_bytes - peak;
}

static json_t *describe_site(const struct survey *survey, const struct site *site, const char *name,
                             const GArray *objects)
{
    json_t *row = json_pack("{so}", "site", json_text(name));
    put_count(row, "objects", site->objects);
    put_count(row, "allocated_bytes", site->allocated_bytes);
    json_t *peaks = put(row, "peak_bytes", json_object());
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        put_count(peaks, oracle_names[oracle], site->peak_bytes[oracle]);
    put(row, "drag", json_real(site->drag[LATE] + site->drag[LEAKED] + site->drag[UNUSED]));
    put(row, "teardown_drag", json_real(site->teardown_drag));
    for (enum fate fate = 0; fate < FATES; fate++) {
        g_autofree char *drag = g_strconcat(fate_names[fate], "_drag", NULL);
        g_autofree char *saving = g_strconcat(fate_names[fate], "_saving_bytes", NULL);
        const uint32_t *first = (const uint32_t *)objects->data;
        put(row, drag, json_real(site->drag[fate]));
        put_count(row, saving,
                  site->idle_at_peak[fate] ? find_saving(survey, first, first + objects->len, fate)
                                           : 0);
    }
    return row;
}

static int highest_first(const void *one, const void *other)
{
    const struct site *first = one;
    const struct site *second = other;
    if (first->rank != second->rank)
        return first->rank < second->rank ? 1 : -1;
    if (first->allocated_bytes != second->allocated_bytes)
        return first->allocated_bytes < second->allocated_bytes ? 1 : -1;
    return first->index > second->index ? 1 : -1;
}

/* For each ranked site that idles at the peak, its idle objects. */
static GArray **list_idle_objects(const struct survey *survey, const struct site *ranked,
                                  size_t count, size_t names)
{
    GArray **lists = g_new0(GArray *, names);
    for (size_t index = 0; index < count; index++)
        lists[ranked[index].index] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t object = 1; object <= survey->history->totals.objects; object++) {
        GArray *list = lists[survey->merged[survey->history->records.items[object].site]];
        struct idleness idle = idleness_of(survey, object);
        if (list && idle.from < idle.to)
            g_array_append_val(list, object);
    }
    return lists;
}

json_t *rank_sites(const struct byte_clock *timeline, const struct placements *placements,
                   const uint32_t *last_needs, bool by_peak)
{
    const struct history *history = timeline->history;
    const struct trace_totals *totals = &history->totals;
    struct survey survey = {history,
                            timeline,
                            placements,
                            last_needs,
                            totals->has_frees ? ORACLE_PROGRAM : ORACLE_REACH,
                            g_new(uint32_t, history->sites->len + 1)};
    g_autoptr(GPtrArray) names = merge_sites(history, survey.merged);
    struct site *sites = g_new0(struct site, names->len);
    for (uint32_t object = 1; object <= totals->objects; object++) {
        add_object(&survey, &sites[survey.merged[history->records.items[object].site]], object);
        if (death_time(history, object, survey.actual) != NEVER)
            timeline->freed[death_time(history, object, survey.actual)] +=
                history->records.items[object].bytes;
    }
    for (struct site *site = sites; site < sites + names->len; site++) {
        site->index = site - sites;
        site->rank = by_peak ? (double)site->peak_bytes[survey.actual]
                             : site->drag[LATE] + site->drag[LEAKED] + site->drag[UNUSED];
    }
    qsort(sites, names->len, sizeof *sites, highest_first);

    size_t count = MIN(names->len, RANKED_SITES);
    GArray **lists = list_idle_objects(&survey, sites, count, names->len);
    json_t *rows = json_array();
    for (const struct site *site = sites; site < sites + count; site++) {
        if (site->objects || site->rank || site->peak_bytes[survey.actual])
            json_array_append_new(
                rows, describe_site(&survey, site, names->pdata[site->index], lists[site->index]));
        g_array_unref(lists[site->index]);
    }
    g_free(lists);
    g_free(sites);
    g_free(survey.merged);
    return rows;
}
