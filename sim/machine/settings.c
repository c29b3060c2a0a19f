#include "sim/machine/settings.h"

#include "sim/machine/geometry.h"
#include "sim/machine/host.h"
#include "support/fail.h"
#include "support/input.h"
#include "support/sizes.h"

#include <glib.h>
#include <math.h>

enum { SHORTEST_LINE = 8 };

/* The mean error of one malloc's time over another's, as docs/validation.md measures it. */
constexpr double TIME_ERROR = 0.04;

const struct machine_preset machine_presets[] = {
    {"g5", "the PowerPC G5 of Hertz and Berger's study",
     "clock_ghz=2;cpi=1;l1=32K,2,128;l1_cycles=3;l2=512K,8,128;l2_cycles=11;memory_cycles=270;"
     "fault_ms=5"},
    {"modern", "two measured cores of a virtual AMD EPYC server (Zen 3), paging to an SSD",
     "l1=32K,8,64;l2=512K,8,64;l3=15M,15,64;tlb=2048,8;clock_ghz=3.192;l1_cycles=4.158;"
     "l2_cycles=12;l3_cycles=61.2;memory_cycles=391;tlb_miss_cycles=81.1;huge_tlb_miss_cycles=65.7;"
     "prefetch_lines=7;issue_cpi=0.273;misprediction_cycles=20.3;code_miss_cycles=2;"
     "l3_stream_cycles=5.62;memory_stream_cycles=17;first_touch_ns=2367;huge_touch_ns=154127;"
     "release_ns=286;read_fault_ns=1142;file_fault_ns=3474;mapping_call_ns=2882;system_call_ns=846;"
     "copied_byte_ns=0.046;waking_ns=45961;cores=2;huge_pages=madvise;"
     "cpi=0.4;overlap=2;fault_ms=0.1"},
    {"host", "this computer, measured on first use"},
    {0},
};

static const struct number_setting {
    const char *key;
    size_t offset;
    double least, most;
} number_settings[] = {
#define SETTING(key, field, least, most) {key, offsetof(struct machine_spec, field), least, most}
    SETTING("clock_ghz", clock_ghz, 0.001, 100),
    SETTING("cores", cores, 1, MOST_CORES),
    SETTING("cpi", cpi, 0.001, 100),
    SETTING("l1_cycles", cache_cycles[0], 0, 1e5),
    SETTING("l2_cycles", cache_cycles[1], 0, 1e5),
    SETTING("l3_cycles", cache_cycles[2], 0, 1e5),
    SETTING("memory_cycles", memory_cycles, 0, 1e5),
    SETTING("tlb_miss_cycles", tlb_miss_cycles, 0, 1e5),
    SETTING("overlap", overlap, 1, 100),
    SETTING("prefetch_lines", prefetch_lines, 0, 64),
    SETTING("fault_ms", fault_ms, 0, 100),
    SETTING("issue_cpi", issue_cpi, 0, 100),
    SETTING("misprediction_cycles", misprediction_cycles, 0, 1e5),
    SETTING("code_miss_cycles", code_miss_cycles, 0, 1e5),
    SETTING("l3_stream_cycles", l3_stream_cycles, 0, 1e5),
    SETTING("memory_stream_cycles", memory_stream_cycles, 0, 1e5),
    SETTING("huge_tlb_miss_cycles", huge_tlb_miss_cycles, 0, 1e5),
#define KERNEL_SETTING(name, count, key) SETTING(#key, kernel_ns[KERNEL_##name], 0, 1e8),
    KERNEL_TASKS(KERNEL_SETTING)};

/* A machine that nothing has been said of: what it must state is not a number yet. */
static const struct machine_spec blank_machine = {.clock_ghz = NAN,
                                                  .cores = 1,
                                                  .cpi = NAN,
                                                  .cache_cycles = {NAN, NAN, NAN},
                                                  .memory_cycles = NAN,
                                                  .tlb_miss_cycles = NAN,
                                                  .overlap = 1,
                                                  .fault_ms = NAN};

static double *number_in(const struct machine_spec *spec, const struct number_setting *setting)
{
    return (double *)((char *)spec + setting->offset);
}

static char *set_number(struct machine_spec *spec, const struct number_setting *setting,
                        const char *value)
{
    double *number = number_in(spec, setting);
    const char *rest = scan_decimal(value, number);
    if (!rest || *rest || *number < setting->least || *number > setting->most)
        return g_strdup_printf("expected a number from %g to %g", setting->least, setting->most);
    return NULL;
}

static char *set_huge_pages(struct machine_spec *spec, const char *value)
{
    for (spec->huge_pages = 0; spec->huge_pages < HUGE_POLICIES; spec->huge_pages++)
        if (g_str_equal(value, huge_page_policies[spec->huge_pages]))
            return NULL;
    return g_strdup("expected never, madvise or always");
}

static bool apply_preset(struct machine_spec *spec, const char *name);

static char *set_value(struct machine_spec *spec, const char *key, const char *value)
{
    if (g_str_equal(key, "base"))
        return apply_preset(spec, value) ? NULL : g_strdup("no preset has that name");
    if (g_str_equal(key, "huge_pages"))
        return set_huge_pages(spec, value);
    for (size_t index = 0; index < G_N_ELEMENTS(number_settings); index++)
        if (g_str_equal(key, number_settings[index].key))
            return set_number(spec, &number_settings[index], value);

    struct geometry *geometry = g_str_equal(key, "tlb") ? &spec->tlb : NULL;
    for (int level = 0; level < CACHE_LEVELS; level++)
        if (g_str_equal(key, level_names[level]))
            geometry = &spec->caches[level];
    if (!geometry)
        return g_strdup("unknown setting");
    *geometry = (struct geometry){0};
    if (g_str_equal(value, "none"))
        return NULL;
    return (geometry == &spec->tlb ? parse_tlb_geometry : parse_cache_geometry)(value, geometry);
}

/* Takes "key = value". Returns null, or what is wrong. */
static char *apply_setting(struct machine_spec *spec, const char *setting)
{
    g_autofree char *lower = g_ascii_strdown(setting, -1);
    g_auto(GStrv) parts = g_strsplit(lower, "=", 2);
    g_autofree char *wrong = parts[1] ? set_value(spec, g_strstrip(parts[0]), g_strstrip(parts[1]))
                                      : g_strdup("expected KEY = VALUE");
    return wrong ? g_strdup_printf("'%.60s': %s", setting, wrong) : NULL;
}

static void apply_settings(struct machine_spec *spec, const char *text, const char *name)
{
    g_auto(GStrv) settings = g_strsplit_set(text, ";\n", -1);
    for (char **setting = settings; *setting; setting++) {
        char *wrong = **setting && **setting != '#' ? apply_setting(spec, *setting) : NULL;
        if (wrong)
            fail("%s: %s; 'heapsim machine' measures this computer again", name, wrong);
    }
}

static bool apply_preset(struct machine_spec *spec, const char *name)
{
    for (const struct machine_preset *preset = machine_presets; preset->name; preset++) {
        if (g_ascii_strcasecmp(preset->name, name) != 0)
            continue;
        *spec = blank_machine;
        g_autofree char *measured = preset->settings ? NULL : remembered_host();
        apply_settings(spec, measured ? measured : preset->settings, preset->name);
        g_strlcpy(spec->name, preset->name, sizeof spec->name);
        return true;
    }
    return false;
}

static void apply_file(struct machine_spec *spec, const char *path)
{
    struct input input = input_open(path);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char *line; (line = input_line(&input));) {
        line[strcspn(line, "#")] = 0;
        if (!*g_strstrip(line))
            continue;
        char *key = g_ascii_strdown(line, (gssize)strcspn(line, " \t="));
        if (g_str_equal(key, "base") && g_hash_table_size(keys))
            input_fail_at_line(&input, "'base' must come first");
        if (!g_hash_table_add(keys, key))
            input_fail_at_line(&input, "'%.60s' is set twice", key);
        char *wrong = apply_setting(spec, line);
        if (wrong)
            input_fail_at_line(&input, "%s", wrong);
    }
    input_close(&input);
    if (!g_hash_table_contains(keys, "issue_cpi") &&
        (g_hash_table_contains(keys, "cpi") || g_hash_table_contains(keys, "overlap")))
        spec->issue_cpi = 0; /* whatever its base, the file asks for flat rates */
    g_autofree char *name = g_path_get_basename(path);
    g_strlcpy(spec->name, name, sizeof spec->name);
}

static char *check_latencies(struct machine_spec *spec)
{
    double faster = 0;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        if (!spec->caches[level].sets)
            spec->cache_cycles[level] = 0;
        else if (spec->cache_cycles[level] < faster ||
                 spec->cache_cycles[level] > spec->memory_cycles)
            return g_strdup_printf("l%d_cycles is out of order with the other latencies",
                                   level + 1);
        faster = spec->cache_cycles[level];
    }
    return NULL;
}

static char *check_machine(struct machine_spec *spec)
{
    char *wrong = check_hierarchy(spec->caches);
    wrong = wrong ? wrong : check_latencies(spec);
    if (!spec->tlb.sets)
        spec->tlb_miss_cycles = spec->huge_tlb_miss_cycles = 0;
    for (size_t index = 0; !wrong && index < G_N_ELEMENTS(number_settings); index++)
        if (isnan(*number_in(spec, &number_settings[index])))
            wrong = g_strdup_printf("%s is missing", number_settings[index].key);
    if (!wrong && spec->caches[0].line_bytes < SHORTEST_LINE)
        wrong = g_strdup_printf("an l1 line has at least %d bytes", SHORTEST_LINE);
    if (!wrong && spec->prefetch_lines != floor(spec->prefetch_lines))
        wrong = g_strdup("prefetch_lines is a whole number");
    if (!wrong && spec->cores != floor(spec->cores))
        wrong = g_strdup("cores is a whole number");
    if (!wrong && spec->prefetch_lines > 0 && !spec->caches[1].sets)
        wrong = g_strdup("the prefetcher needs l2; set prefetch_lines = 0");
    if (!wrong && !is_flat(spec) && !spec->caches[1].sets)
        wrong = g_strdup("issue_cpi needs l2; set cpi instead");
    return wrong;
}

struct machine_spec load_machine(const char *name_or_path)
{
    struct machine_spec spec = blank_machine;
    if (!apply_preset(&spec, name_or_path)) {
        if (!strchr(name_or_path, '/') && !g_file_test(name_or_path, G_FILE_TEST_EXISTS))
            fail_usage("unknown machine '%s': it is no file, and 'heapsim list' names the presets",
                       name_or_path);
        apply_file(&spec, name_or_path);
    }
    char *wrong = check_machine(&spec);
    if (wrong)
        fail("%s: %s", name_or_path, wrong);
    return spec;
}

static void spell_geometry(GString *text, const char *key, struct geometry geometry, bool is_tlb)
{
    uint64_t lines = (uint64_t)geometry.sets * geometry.ways;
    if (lines && is_tlb)
        g_string_append_printf(text, "%s = %lu, %u\n", key, lines, geometry.ways);
    else if (lines)
        g_string_append_printf(text, "%s = %lu, %u, %u\n", key, lines * geometry.line_bytes,
                               geometry.ways, geometry.line_bytes);
}

char *spell_machine(const struct machine_spec *spec)
{
    GString *text = g_string_new(NULL);
    for (int level = 0; level < CACHE_LEVELS; level++)
        spell_geometry(text, level_names[level], spec->caches[level], false);
    spell_geometry(text, "tlb", spec->tlb, true);
    for (size_t index = 0; index < G_N_ELEMENTS(number_settings); index++) {
        double number = *number_in(spec, &number_settings[index]);
        int decimals = number >= 100 || number == floor(number) ? 0 : number >= 10 ? 1 : 3;
        g_string_append_printf(text, "%s = %.*f\n", number_settings[index].key, decimals, number);
    }
    g_string_append_printf(text, "huge_pages = %s\n", huge_page_policies[spec->huge_pages]);
    return g_string_free(text, FALSE);
}

json_t *describe_machine(const struct machine_spec *spec)
{
    json_t *machine = json_object();
    put(machine, "name", json_text(spec->name));
    for (int level = 0; level < CACHE_LEVELS; level++)
        put(machine, level_names[level], describe_geometry(spec->caches[level], false));
    put(machine, "tlb", describe_geometry(spec->tlb, true));
    for (size_t index = 0; index < G_N_ELEMENTS(number_settings); index++)
        put(machine, number_settings[index].key,
            json_real(*number_in(spec, &number_settings[index])));
    put(machine, "huge_pages", json_string(huge_page_policies[spec->huge_pages]));
    put(machine, "time_error", is_flat(spec) ? json_null() : json_real(TIME_ERROR));
    put_count(machine, "clock_hz", llround(spec->clock_ghz * 1e9));
    put_count(machine, "page_bytes", PAGE_BYTES);
    put_count(machine, "fault_cycles", fault_cycles(spec));
    return machine;
}
