#include "sim/survey/demographics.h"

#include "sim/survey/classes.h"
#include "sim/survey/lives.h"
#include "sim/survey/site_table.h"
#include "traces/notes.h"

enum tally { SIZED, SIZED_BYTES, DYING, DYING_BYTES, WRITES, WRITES_TO_YOUNGER, TALLIES };

/* A site's objects, or a class's. Counts are kept only for the buckets in use. */
struct group {
    const char *name;
    uint64_t objects, bytes;
    GArray *buckets;
};

struct bucket {
    uint64_t counts[TALLIES];
};

struct member {
    uint64_t bytes, born; /* the second in bytes allocated, its own included */
    uint32_t clock, site, class_number;
    bool is_measured;
};

struct census {
    struct life_watcher watcher;
    enum oracle oracle;
    struct site_table table;
    struct class_table class_table;
    struct member *members; /* by slot */
    struct group all, *sites;
    GArray *classes;
};

/* The first holds 0, and each other what is no more than a power of two. */
static unsigned bucket_of(uint64_t value)
{
    return value > 1 ? g_bit_storage(value - 1) + 1 : value;
}

static uint64_t *counts_at(struct group *group, unsigned bucket)
{
    if (!group->buckets)
        group->buckets = g_array_new(FALSE, TRUE, sizeof(struct bucket));
    if (bucket >= group->buckets->len)
        g_array_set_size(group->buckets, bucket + 1);
    return g_array_index(group->buckets, struct bucket, bucket).counts;
}

/* Adds 1 to a tally of each of the member's groups, and `amount` to the tally after it. */
static void count(struct census *census, const struct member *member, uint64_t value,
                  enum tally tally, uint64_t amount)
{
    struct group *groups[] = {&census->all, &census->sites[member->site],
                              &g_array_index(census->classes, struct group, member->class_number)};
    for (size_t index = 0; index < G_N_ELEMENTS(groups); index++) {
        uint64_t *counts = counts_at(groups[index], bucket_of(value));
        counts[tally]++;
        counts[tally + 1] += amount;
        groups[index]->objects += tally == SIZED;
        groups[index]->bytes += tally == SIZED ? amount : 0;
    }
}

static void born(struct life_watcher *watcher, const struct birth *birth, const struct event *event)
{
    struct census *census = (struct census *)watcher;
    struct member *member = &census->members[birth->slot];
    *member = (struct member){birth->bytes,
                              watcher->now.allocated,
                              watcher->now.clock,
                              census->table.merged[birth->site],
                              class_of(&census->class_table, event),
                              watcher->has_begun};
    if (member->is_measured)
        count(census, member, member->bytes, SIZED, member->bytes);
}

static void died(struct life_watcher *watcher, uint32_t slot, enum oracle oracle)
{
    struct census *census = (struct census *)watcher;
    const struct member *member = &census->members[slot];
    if (oracle == census->oracle && member->is_measured)
        count(census, member, watcher->now.allocated - member->born, DYING, member->bytes);
}

static void saw(struct life_watcher *watcher, const struct event *event, uint32_t slot,
                uint32_t target_slot)
{
    struct census *census = (struct census *)watcher;
    if (event->kind == EVENT_LINK && watcher->has_begun) {
        const struct member *source = &census->members[slot];
        count(census, source, watcher->now.allocated - source->born, WRITES,
              census->members[target_slot].clock > source->clock);
    } else if (event->kind == EVENT_CLASS) {
        declare_class(&census->class_table, event->data);
        g_array_set_size(census->classes, census->class_table.names->len);
    }
}

/* A bucket in which nothing happens is left out. The group's buckets are freed. */
static json_t *describe_group(struct group *group, bool has_pointers)
{
    static const char *const keys[TALLIES] = {"objects",     "bytes",          "dying_objects",
                                              "dying_bytes", "pointer_writes", "writes_to_younger"};
    json_t *rows = json_array();
    uint64_t sums[TALLIES] = {0};
    for (guint bucket = 0; group->buckets && bucket < group->buckets->len; bucket++) {
        const uint64_t *counts = counts_at(group, bucket);
        if (!counts[SIZED] && !counts[DYING] && !counts[WRITES])
            continue;
        json_t *row =
            json_pack("{so}", "up_to_bytes", json_count(bucket ? UINT64_C(1) << (bucket - 1) : 0));
        for (enum tally tally = 0; tally < TALLIES; tally++) {
            sums[tally] += counts[tally];
            put(row, keys[tally],
                tally < WRITES || has_pointers ? json_count(counts[tally]) : json_null());
        }
        put_count(row, "surviving_objects", group->objects - sums[DYING]);
        put_count(row, "surviving_bytes", group->bytes - sums[DYING_BYTES]);
        json_array_append_new(rows, row);
    }
    g_clear_pointer(&group->buckets, g_array_unref);
    json_t *described = json_pack("{so}", "name", json_text(group->name));
    put_count(described, "objects", group->objects);
    put_count(described, "allocated_bytes", group->bytes);
    put_count(described, "never_dying_objects", group->objects - sums[DYING]);
    put_count(described, "never_dying_bytes", group->bytes - sums[DYING_BYTES]);
    for (enum tally tally = WRITES; tally < TALLIES; tally++)
        put(described, keys[tally], has_pointers ? json_count(sums[tally]) : json_null());
    put(described, "buckets", rows);
    return described;
}

static int largest_first(const void *one, const void *other)
{
    const struct group *first = one;
    const struct group *second = other;
    if (first->bytes != second->bytes)
        return first->bytes < second->bytes ? 1 : -1;
    return strcmp(first->name, second->name);
}

static json_t *describe_groups(struct group *groups, const GPtrArray *names, bool has_pointers)
{
    for (guint index = 0; index < names->len; index++)
        groups[index].name = names->pdata[index];
    qsort(groups, names->len, sizeof *groups, largest_first);
    json_t *list = json_array();
    for (struct group *group = groups; group < groups + names->len; group++)
        if (group->buckets)
            json_array_append_new(list, describe_group(group, has_pointers));
    return list;
}

json_t *describe_demographics(const struct tape *tape, enum oracle oracle)
{
    size_t members_bytes = tape->summary->slots * sizeof(struct member);
    struct census census = {.watcher = {.born = born, .died = died, .saw = saw},
                            .oracle = oracle,
                            .table = site_table_read(tape),
                            .members = memory_reserve(members_bytes),
                            .all.name = "all",
                            .classes = g_array_new(FALSE, TRUE, sizeof(struct group))};
    census.sites = g_new0(struct group, census.table.names->len);
    census.class_table = class_table_start(tape, &census.table);
    g_array_set_size(census.classes, census.class_table.names->len);
    follow_lives(tape, &census.watcher);
    memory_release(census.members, members_bytes);

    bool has_pointers = !notes_lack(tape->notes, "pointers");
    json_t *described = json_pack("{ss}", "oracle", oracle_names[oracle]);
    put(described, "all", describe_group(&census.all, has_pointers));
    put(described, "sites", describe_groups(census.sites, census.table.names, has_pointers));
    put(described, "classes",
        describe_groups((struct group *)census.classes->data, census.class_table.names,
                        has_pointers));
    g_free(census.sites);
    g_array_unref(census.classes);
    class_table_free(&census.class_table);
    site_table_free(&census.table);
    return described;
}
