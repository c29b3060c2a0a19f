#include "sim/machine/host.h"

#include "sim/machine/geometry.h"
#include "sim/machine/settings.h"
#include "sim/machine/trials/trials.h"
#include "support/cache_folder.h"
#include "support/fail.h"
#include "support/files.h"

#include <cpuid.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define HOST_CACHES "/sys/devices/system/cpu/cpu0/cache"

static char *read_text(const char *path)
{
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

static char *read_fact(int index, const char *name)
{
    g_autofree char *path = g_strdup_printf(HOST_CACHES "/index%d/%s", index, name);
    return read_text(path);
}

static void read_caches(struct geometry caches[CACHE_LEVELS])
{
    for (int index = 0;; index++) {
        g_autofree char *level = read_fact(index, "level");
        g_autofree char *type = read_fact(index, "type");
        g_autofree char *size = read_fact(index, "size");
        g_autofree char *ways = read_fact(index, "ways_of_associativity");
        g_autofree char *line = read_fact(index, "coherency_line_size");
        if (!*level && index)
            return;
        if (g_str_equal(type, "Instruction") || *level > '0' + CACHE_LEVELS)
            continue;
        g_autofree char *text = g_strjoin(",", size, ways, line, NULL);
        char *wrong =
            *level < '1' ? "no level is named" : parse_cache_geometry(text, &caches[*level - '1']);
        if (wrong)
            fail(HOST_CACHES " does not describe the caches (%s); write a machine file", wrong);
    }
}

static enum huge_page_policy read_huge_page_policy(void)
{
    g_autofree char *choices = read_text("/sys/kernel/mm/transparent_hugepage/enabled");
    return strstr(choices, "[always]")    ? HUGE_ALWAYS
           : strstr(choices, "[madvise]") ? HUGE_WHERE_ADVISED
                                          : HUGE_NEVER;
}

/* What the system says of itself, and the rates that no trial here can give: those for work of
 * which there is no sample, and the time to read a page from an SSD. */
static struct machine_spec stated_spec(void)
{
    struct machine_spec spec = {.cores = MIN(g_get_num_processors(), MOST_CORES),
                                .cpi = 0.4,
                                .overlap = 2,
                                .fault_ms = 0.1,
                                .huge_pages = read_huge_page_policy()};
    read_caches(spec.caches);
    if (!spec.caches[1].sets)
        fail(HOST_CACHES " describes no L2 cache; write a machine file");
    return spec;
}

static char *name_host(void)
{
    unsigned brand[13] = {0}, signature = 0, unused;
    for (unsigned *part = brand, leaf = 0x80000002; leaf <= 0x80000004; leaf++, part += 4)
        __get_cpuid(leaf, part, part + 1, part + 2, part + 3);
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    struct utsname system;
    uname(&system);
    return g_strdelimit(g_strdup_printf("# %s (CPUID %x), Linux %s", g_strstrip((char *)brand),
                                        signature, system.release),
                        ";", ',');
}

/* Computers of several kinds may share a cache folder. */
static char *entry_path(void)
{
    struct machine_spec spec = stated_spec();
    g_autofree char *name = name_host();
    g_autofree char *stated = spell_machine(&spec);
    g_autofree char *facts = g_strconcat(HEAPSIM_VERSION, name, stated, NULL);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts, -1);
    g_autofree char *key = g_strdup_printf("host-%.16s", sum);
    return cache_entry_path(key);
}

static char *measure_into(const char *path)
{
    fputs("heapsim: measuring this computer; other work now would distort the figures\n", stderr);
    struct machine_spec spec = stated_spec();
    run_trials(&spec);
    g_autofree char *name = name_host();
    g_autofree char *settings = spell_machine(&spec);
    char *text = g_strjoin("\n", name, settings, NULL);
    if (path) {
        struct output output = output_open_optional(path);
        output_write(&output, text, strlen(text));
        output_commit(&output);
    }
    return text;
}

/* The lock keeps two processes from measuring each other's load. */
static char *find_host(bool measures_again)
{
    g_autofree char *path = entry_path();
    g_autofree char *folder = g_path_get_dirname(path ? path : ".");
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    char *text = NULL;
    if (path && !measures_again && g_file_get_contents(path, &text, NULL, NULL))
        utimensat(AT_FDCWD, path, NULL, 0); /* recently used entries stay longest */
    else
        text = measure_into(path);
    close(lock);
    return text;
}

char *measure_host(void)
{
    return find_host(true);
}

char *remembered_host(void)
{
    return find_host(false);
}
