/* Sites with the same functions and files are a family. Within one, an edit keeps their order, so
 * they are aligned by line in the way that changes them least. */
#include "sim/survey/site_changes.h"

#include "support/patterns.h"

#include <math.h>
#include <stdlib.h>

enum side { BEFORE, AFTER, SIDES };

/* A larger family is paired by whole names. */
enum { MOST_PAIRINGS = 1 << 22 };

/* These depend on the site alone. Its idle bytes follow all that the program allocates. */
static const char *const figures[] = {"most_bytes", "allocated_bytes", "objects"};

/* A change in idle bytes counts if it is this many, and half of the larger figure. */
enum { LEAST_IDLE_CHANGE = 4096 };

struct family {
    GPtrArray *sites[SIDES];
};

static void free_family(void *data)
{
    struct family *family = data;
    for (enum side side = 0; side < SIDES; side++)
        g_ptr_array_unref(family->sites[side]);
    g_free(family);
}

static const char *name_of(const json_t *site)
{
    return json_string_value(json_object_get(site, "site"));
}

/* After less before. */
static int64_t site_change(const json_t *change, const char *key)
{
    return (int64_t)(get_count(json_object_get(change, "after"), key) -
                     get_count(json_object_get(change, "before"), key));
}

static json_t *describe_side(const json_t *site)
{
    if (!site)
        return json_null();
    json_t *side = json_pack("{ss}", "site", name_of(site));
    for (size_t index = 0; index < G_N_ELEMENTS(figures); index++)
        put_count(side, figures[index], get_count(site, figures[index]));
    json_object_set(side, "mean_idle_bytes", json_object_get(site, "mean_idle_bytes"));
    return side;
}

/* 0 if it does not count, or if a trace cannot tell. */
static int64_t idle_change(const json_t *change)
{
    const json_t *before = json_object_get(json_object_get(change, "before"), "mean_idle_bytes");
    const json_t *after = json_object_get(json_object_get(change, "after"), "mean_idle_bytes");
    int64_t bytes = llabs(site_change(change, "mean_idle_bytes"));
    int64_t larger = MAX(json_integer_value(before), json_integer_value(after));
    bool is_known = !json_is_null(before) && !json_is_null(after);
    return is_known && bytes >= MAX(LEAST_IDLE_CHANGE, larger / 2) ? bytes : 0;
}

static int64_t weight_of(const json_t *change, size_t figure)
{
    return MAX(llabs(site_change(change, figures[figure])), figure ? 0 : idle_change(change));
}

static void add_change(GPtrArray *changes, const json_t *before, const json_t *after)
{
    json_auto_t *change = json_pack("{sssoso}", "site", name_of(after ? after : before), "before",
                                    describe_side(before), "after", describe_side(after));
    bool differs = false;
    for (size_t index = 0; index < G_N_ELEMENTS(figures); index++)
        differs |= weight_of(change, index) != 0;
    if (differs)
        g_ptr_array_add(changes, json_incref(change));
}

/* Either may be null. The root prefers one large change to two that add up to it. */
static double distance(const json_t *before, const json_t *after)
{
    uint64_t sum = 0;
    for (size_t index = 0; index < G_N_ELEMENTS(figures); index++)
        sum +=
            llabs((int64_t)(get_count(after, figures[index]) - get_count(before, figures[index])));
    return sqrt((double)sum);
}

static void align(GPtrArray *changes, const GPtrArray *before, const GPtrArray *after)
{
    size_t width = after->len + 1;
    /* The least distance between the sites from each place on. */
    double *costs = g_new0(double, (before->len + 1) * width);
    uint8_t *moves = g_new0(uint8_t, (before->len + 1) * width); /* a bit a side */
    for (size_t at = (before->len + 1) * width - 1; at--;) {
        costs[at] = INFINITY;
        for (unsigned move = 3; move; move--) {
            size_t old = at / width, new = at % width;
            if ((move & 1 && old == before->len) || (move & 2 && new == after->len))
                continue;
            double cost =
                costs[at + (move & 1) * width + move / 2] +
                distance(move & 1 ? before->pdata[old] : NULL, move & 2 ? after->pdata[new] : NULL);
            if (cost < costs[at]) {
                costs[at] = cost;
                moves[at] = move;
            }
        }
    }
    for (size_t at = 0; moves[at]; at += (moves[at] & 1) * width + moves[at] / 2)
        add_change(changes, moves[at] & 1 ? before->pdata[at / width] : NULL,
                   moves[at] & 2 ? after->pdata[at % width] : NULL);
    g_free(costs);
    g_free(moves);
}

static void pair_by_name(GPtrArray *changes, const GPtrArray *before, const GPtrArray *after)
{
    for (guint old = 0, new = 0; old < before->len || new < after->len;) {
        int order = old == before->len ? 1
                    : new == after->len
                        ? -1
                        : strverscmp(name_of(before->pdata[old]), name_of(after->pdata[new]));
        add_change(changes, order <= 0 ? before->pdata[old] : NULL,
                   order >= 0 ? after->pdata[new] : NULL);
        old += order <= 0;
        new += order >= 0;
    }
}

static int by_line(const void *one, const void *other)
{
    return strverscmp(name_of(*(json_t *const *)one), name_of(*(json_t *const *)other));
}

static void pair_family(void *key, void *data, void *changes)
{
    (void)key;
    GPtrArray **sites = ((struct family *)data)->sites;
    g_ptr_array_sort(sites[BEFORE], by_line);
    g_ptr_array_sort(sites[AFTER], by_line);
    bool is_large = (uint64_t)sites[BEFORE]->len * sites[AFTER]->len > MOST_PAIRINGS;
    (is_large ? pair_by_name : align)(changes, sites[BEFORE], sites[AFTER]);
}

static int greatest_first(const void *one, const void *other)
{
    const json_t *first = *(json_t *const *)one;
    const json_t *second = *(json_t *const *)other;
    for (size_t index = 0; index < G_N_ELEMENTS(figures); index++) {
        int64_t excess = weight_of(second, index) - weight_of(first, index);
        if (excess)
            return excess > 0 ? 1 : -1;
    }
    return strverscmp(name_of(first), name_of(second));
}

json_t *describe_site_changes(const json_t *before, const json_t *after)
{
    /* Without lines, a frame names its program, and two builds may go by two names. */
    g_autoptr(GRegex) place = compile_pattern(":\\d+(?=[])]( < |$))| \\([^():]*\\)(?= < |$)", 0);
    g_autoptr(GHashTable) families =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_family);
    for (enum side side = 0; side < SIDES; side++) {
        const json_t *list = side == BEFORE ? before : after;
        for (size_t index = 0; index < json_array_size(list); index++) {
            json_t *site = json_array_get(list, index);
            g_autofree char *key =
                g_regex_replace_literal(place, name_of(site), -1, 0, "", 0, NULL);
            struct family *family = g_hash_table_lookup(families, key);
            if (!family) {
                family = g_memdup2(&(struct family){{g_ptr_array_new(), g_ptr_array_new()}},
                                   sizeof *family);
                g_hash_table_insert(families, g_steal_pointer(&key), family);
            }
            g_ptr_array_add(family->sites[side], site);
        }
    }
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    g_hash_table_foreach(families, pair_family, changes);
    g_ptr_array_sort(changes, greatest_first);
    json_t *sorted = json_array();
    for (guint index = 0; index < changes->len; index++)
        json_array_append_new(sorted, changes->pdata[index]);
    return sorted;
}
