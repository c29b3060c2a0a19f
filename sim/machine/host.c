#include "sim/machine/host.h"

#include "sim/machine/geometry.h"
#include "support/fail.h"

#include <glib.h>

#define HOST_CACHES "/sys/devices/system/cpu/cpu0/cache"

static char *read_fact(int index, const char *name)
{
    g_autofree char *path = g_strdup_printf(HOST_CACHES "/index%d/%s", index, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

void read_host_caches(struct geometry caches[CACHE_LEVELS])
{
    memset(caches, 0, CACHE_LEVELS * sizeof *caches);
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
