#include "sim/machine/geometry.h"

#include "support/sizes.h"

#include <glib.h>

enum { MAX_CACHE_LINES = 1 << 26, MAX_WAYS = 1 << 16 };

static bool parse_sizes(const char *text, guint count, uint64_t *sizes)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    bool valid = g_strv_length(parts) == count;
    for (guint index = 0; valid && index < count; index++)
        valid = parse_size(parts[index], &sizes[index]) && sizes[index];
    return valid;
}

static char *make_geometry(uint64_t lines, uint64_t ways, uint64_t line, struct geometry *geometry)
{
    if (lines > MAX_CACHE_LINES || ways > MAX_WAYS)
        return g_strdup_printf("the limits are %d lines and %d ways", MAX_CACHE_LINES, MAX_WAYS);
    if (!lines || lines % ways)
        return g_strdup_printf("%lu lines do not make whole sets of %lu ways", lines, ways);
    *geometry = (struct geometry){lines / ways, ways, line};
    return NULL;
}

char *parse_cache_geometry(const char *text, struct geometry *geometry)
{
    uint64_t sizes[3];
    if (!parse_sizes(text, 3, sizes))
        return g_strdup("expected SIZE,WAYS,LINE, such as 32K,8,64");
    uint64_t line = sizes[2];
    if (line & (line - 1) || line > PAGE_BYTES || sizes[0] % line)
        return g_strdup_printf("a line is a power of two up to %d that divides the size",
                               PAGE_BYTES);
    return make_geometry(sizes[0] / line, sizes[1], line, geometry);
}

char *parse_tlb_geometry(const char *text, struct geometry *geometry)
{
    uint64_t sizes[2];
    if (!parse_sizes(text, 2, sizes))
        return g_strdup("expected ENTRIES,WAYS, such as 1536,12");
    return make_geometry(sizes[0], sizes[1], PAGE_BYTES, geometry);
}

char *check_hierarchy(const struct geometry caches[CACHE_LEVELS])
{
    if (!caches[0].sets)
        return g_strdup("l1 is missing");
    return caches[2].sets && !caches[1].sets ? g_strdup("l3 needs l2") : NULL;
}

json_t *describe_geometry(struct geometry geometry, bool is_tlb)
{
    json_int_t lines = (json_int_t)geometry.sets * geometry.ways;
    if (!lines)
        return json_null();
    if (is_tlb)
        return json_pack("{sIsi}", "entries", lines, "ways", geometry.ways);
    return json_pack("{sIsisi}", "bytes", lines * geometry.line_bytes, "ways", geometry.ways,
                     "line_bytes", geometry.line_bytes);
}
