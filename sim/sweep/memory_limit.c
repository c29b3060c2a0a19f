#include "sim/sweep/memory_limit.h"

#include <glib.h>
#include <unistd.h>

/* A file, and the pattern of the limit in it. With no limit it says "max" or a huge number. */
struct limit {
    const char *file, *pattern;
};

/* `membership` matches our line of /proc/self/cgroup, and `mount` the end of one of mountinfo. */
static const struct hierarchy {
    const char *membership, *mount;
    struct limit limits[2];
} hierarchies[] = {
    {"^0::(/.*)$", "cgroup2 ", {{"memory.max", "^(\\d+)"}, {"memory.high", "^(\\d+)"}}},
    /* Version 1 also states the limit of ancestors that a container cannot see. */
    {"^\\d+:(?:[^:\\n]*,)?memory(?:,[^:\\n]*)?:(/.*)$",
     "cgroup \\S+ (?:\\S*,)?memory(?:,|$)",
     {{"memory.limit_in_bytes", "^(\\d+)"}, {"memory.stat", "^hierarchical_memory_limit (\\d+)"}}},
};

/* The pattern's groups, one match after another. There are none if the file cannot be read. */
static GPtrArray *search_file(const char *folder, const char *name, const char *pattern)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return groups;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        for (int group = 1; group < g_match_info_get_match_count(match); group++)
            g_ptr_array_add(groups, g_match_info_fetch(match, group));
    return groups;
}

static uint64_t limit_in(const char *folder, const struct hierarchy *hierarchy)
{
    uint64_t least = UINT64_MAX;
    for (size_t index = 0; index < G_N_ELEMENTS(hierarchy->limits); index++) {
        const struct limit *limit = &hierarchy->limits[index];
        g_autoptr(GPtrArray) found = search_file(folder, limit->file, limit->pattern);
        if (found->len)
            least = MIN(least, g_ascii_strtoull(found->pdata[0], NULL, 10));
    }
    return least;
}

/* A mount shows the cgroups from `top` down, as a container's does from its own. */
static uint64_t limit_along(const char *mount, const char *top, const char *cgroup,
                            const struct hierarchy *hierarchy)
{
    size_t hidden = g_str_equal(top, "/") ? 0 : strlen(top);
    if (strncmp(cgroup, top, hidden) != 0 || (cgroup[hidden] && cgroup[hidden] != '/'))
        return UINT64_MAX;
    uint64_t least = limit_in(mount, hierarchy);
    g_autofree char *below = g_strdup(cgroup + hidden);
    for (char *last; (last = strrchr(below, '/')); *last = 0) {
        g_autofree char *folder = g_build_filename(mount, below, NULL);
        least = MIN(least, limit_in(folder, hierarchy));
    }
    return least;
}

static uint64_t cgroup_limit(const char *root, const struct hierarchy *hierarchy)
{
    g_autoptr(GPtrArray) own = search_file(root, "proc/self/cgroup", hierarchy->membership);
    g_autofree char *pattern =
        g_strconcat("^\\S+ \\S+ \\S+ (\\S+) (\\S+) .* - ", hierarchy->mount, NULL);
    g_autoptr(GPtrArray) mounts = search_file(root, "proc/self/mountinfo", pattern);
    uint64_t least = UINT64_MAX;
    for (guint index = 0; own->len && index < mounts->len; index += 2) {
        /* mountinfo writes blanks and backslashes in octal. */
        g_autofree char *top = g_strcompress(mounts->pdata[index]);
        g_autofree char *place = g_strcompress(mounts->pdata[index + 1]);
        g_autofree char *mount = g_build_filename(root, place, NULL);
        least = MIN(least, limit_along(mount, top, own->pdata[0], hierarchy));
    }
    return least;
}

static uint64_t number_in_environment(const char *name)
{
    const char *text = g_getenv(name);
    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

uint64_t memory_limit(const char *root)
{
    uint64_t least = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    /* Not every cluster enforces a job's share with a cgroup. */
    uint64_t megabytes = MAX(number_in_environment("SLURM_MEM_PER_NODE"),
                             number_in_environment("SLURM_MEM_PER_CPU") *
                                 number_in_environment("SLURM_CPUS_ON_NODE"));
    if (megabytes)
        least = MIN(least, megabytes << 20);
    for (size_t index = 0; index < G_N_ELEMENTS(hierarchies); index++)
        least = MIN(least, cgroup_limit(root, &hierarchies[index]));
    return least;
}
