#include "sim/survey/sites.h"

#include "oracle/site_names.h"
#include "sim/survey/idleness.h"
#include "sim/survey/lives.h"
#include "traces/notes.h"
#include "traces/source.h"

#include <math.h>

static const char *const fate_names[FATES] = {"late", "leaked", "unused"};

static bool has_oracle(const struct tape *tape, enum oracle oracle)
{
    return !lack_that_voids(tape->notes, oracle_names[oracle]);
}

static double total_drag(const struct site *site)
{
    return site->drag[LATE] + site->drag[LEAKED] + site->drag[UNUSED];
}

/* Drag, and all that follows from it, runs from the last use. */
struct ranking {
    bool has_drag;
    enum oracle actual;
};

static double rank_of(const struct site *site, const struct ranking *ranking)
{
    return ranking->has_drag ? total_drag(site) : (double)site->peak_bytes[ranking->actual];
}

static int highest_first(const void *one, const void *other, void *ranking)
{
    const struct site *first = one;
    const struct site *second = other;
    if (rank_of(first, ranking) != rank_of(second, ranking))
        return rank_of(first, ranking) < rank_of(second, ranking) ? 1 : -1;
    if (first->allocated_bytes != second->allocated_bytes)
        return first->allocated_bytes < second->allocated_bytes ? 1 : -1;
    return first->index > second->index ? 1 : -1;
}

/* By a site's rank times FATES, plus a fate. The caller frees them. */
static uint64_t *savings_of(const struct site *ranked, size_t count, struct idle_log *log)
{
    struct saving asked[RANKED_SITES * FATES];
    size_t places[RANKED_SITES * FATES];
    size_t wanted = 0;
    for (size_t place = 0; place < MIN(count, RANKED_SITES) * FATES; place++) {
        const struct site *site = &ranked[place / FATES];
        enum fate fate = place % FATES;
        places[wanted] = place;
        asked[wanted] = (struct saving){track_of(site->index, fate), site->lasting_bytes[fate]};
        wanted += site->drag[fate] > 0;
    }
    find_savings(log, asked, wanted, track_of(count, 0));
    uint64_t *savings = g_new0(uint64_t, RANKED_SITES *FATES);
    while (wanted--)
        savings[places[wanted]] = asked[wanted].bytes;
    return savings;
}

static json_t *describe_stack(const char *stack)
{
    json_t *described = json_array();
    g_auto(GStrv) frames = g_strsplit(stack, FRAME_SEPARATOR, -1);
    for (char **frame = frames; *frame; frame++)
        json_array_append_new(described, json_text(*frame));
    return described;
}

static json_t *describe_site(const struct tape *tape, const struct site_table *table,
                             const struct site *site)
{
    json_t *row = json_pack("{so}", "site", json_text(table->names->pdata[site->index]));
    put_count(row, "objects", site->objects);
    put_count(row, "allocated_bytes", site->allocated_bytes);
    json_t *peaks = put(row, "peak_bytes", json_object());
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        put(peaks, oracle_names[oracle],
            has_oracle(tape, oracle) ? json_count(site->peak_bytes[oracle]) : json_null());
    put_count(row, "most_bytes", site->most_bytes);
    bool sees_writes = !tape->summary->writes_at_birth;
    put(row, "touched_bytes", sees_writes ? json_count(site->touched_bytes) : json_null());
    /* A Java VM reads objects in ways that its trace leaves out. */
    bool sees_reads = sees_writes && source_of(tape->notes) != SOURCE_JAVA;
    put(row, "unread_bytes", sees_reads ? json_count(site->unread_bytes) : json_null());
    return row;
}

/* `savings` may be null. */
static void put_drag(json_t *row, const struct tape *tape, const struct site *site,
                     const uint64_t *savings)
{
    bool is_known = has_oracle(tape, ORACLE_LIVE);
    double allocated = (double)MAX(tape->summary->placements.measured_bytes, 1);
    put(row, "mean_idle_bytes",
        is_known ? json_count(llround(total_drag(site) / allocated)) : json_null());
    put(row, "drag", is_known ? json_real(total_drag(site)) : json_null());
    put(row, "teardown_drag", is_known ? json_real(site->teardown_drag) : json_null());
    for (enum fate fate = 0; fate < FATES; fate++) {
        g_autofree char *drag = g_strconcat(fate_names[fate], "_drag", NULL);
        g_autofree char *saving = g_strconcat(fate_names[fate], "_saving_bytes", NULL);
        put(row, drag, is_known ? json_real(site->drag[fate]) : json_null());
        put(row, saving, is_known && savings ? json_count(savings[fate]) : json_null());
    }
}

json_t *describe_sites(const struct tape *tape, size_t most)
{
    struct site_table table = site_table_read(tape);
    struct idle_log log = {0};
    struct ranking ranking = {has_oracle(tape, ORACLE_LIVE), actual_oracle(tape)};
    g_autofree struct site *sites = survey_sites(tape, &table, &log);
    qsort_r(sites, table.names->len, sizeof *sites, highest_first, &ranking);
    uint64_t *savings = savings_of(sites, table.names->len, &log);

    json_t *rows = json_array();
    for (size_t rank = 0; rank < MIN(table.names->len, most); rank++) {
        const struct site *site = &sites[rank];
        if (!site->objects && !rank_of(site, &ranking) && !site->peak_bytes[ranking.actual])
            continue;
        json_t *row = describe_site(tape, &table, site);
        put_drag(row, tape, site, rank < RANKED_SITES ? savings + rank * FATES : NULL);
        put(row, "stack", describe_stack(heaviest_stack(&table, site->index)));
        json_array_append_new(rows, row);
    }
    g_free(savings);
    site_table_free(&table);
    return rows;
}

const char *how_to_name_sites(const struct tape *tape, const json_t *sites)
{
    for (size_t index = 0; index < json_array_size(sites); index++)
        if (has_own_line(json_string_value(json_object_get(json_array_get(sites, index), "site"))))
            return NULL;
    if (source_of(tape->notes) != SOURCE_NATIVE || !json_array_size(sites))
        return NULL;
    return "No site has a line of the program's source. Build it with -g (in Cargo, debug = true), "
           "or install its separate debug file (in Debian, the package NAME-dbgsym), and record "
           "again.";
}
