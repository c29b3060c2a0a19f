#include "sim/machine/cache.h"
#include "sim/commands/command.h"
#include "sim/machine/geometry.h"
#include "support/fail.h"
#include "traces/references.h"

static char *geometry_options[CACHE_LEVELS];
static gboolean as_json;

static void create_caches(struct cache caches[CACHE_LEVELS])
{
    struct geometry geometries[CACHE_LEVELS] = {0};
    for (int level = 0; level < CACHE_LEVELS; level++) {
        const char *text = geometry_options[level];
        char *wrong = text ? parse_cache_geometry(text, &geometries[level]) : NULL;
        if (wrong)
            fail_usage("--%s %s: %s", level_names[level], text, wrong);
    }
    char *wrong = check_hierarchy(geometries);
    if (wrong)
        fail_usage("--%s", wrong);
    for (int level = 0; level < CACHE_LEVELS; level++)
        caches[level] = cache_create(geometries[level]);
}

/* The lines after it move up, so the vacant way is the next to be filled. */
static void drop_line(struct cache *cache, uint64_t address)
{
    uint64_t line = address >> cache->line_shift;
    uint64_t *set = cache->lines + cache_set(cache, line);
    uint32_t kept = 0;
    for (uint32_t way = 0; way < cache->ways; way++)
        if (set[way] != line)
            set[kept++] = set[way];
    if (kept < cache->ways)
        set[kept] = NO_LINE;
}

static void invalidate(struct cache *caches, const struct reference *reference)
{
    for (struct cache *cache = caches; cache < caches + CACHE_LEVELS && cache->sets; cache++) {
        if (reference->kind == REFERENCE_DROP_LINE)
            drop_line(cache, reference->address);
        else
            for (size_t entry = 0; entry < (size_t)cache->sets * cache->ways; entry++)
                cache->lines[entry] = NO_LINE;
    }
}

/* Returns the number of data references. */
static uint64_t simulate(struct input *input, struct cache *caches, uint64_t *misses)
{
    struct reference batch[256];
    unsigned shift = caches[0].line_shift;
    uint64_t references = 0;
    bool has_flushed = false;
    for (size_t count; (count = read_references(input, batch, G_N_ELEMENTS(batch)));) {
        references += count;
        for (const struct reference *each = batch; each < batch + count; each++) {
            if (G_UNLIKELY(each->kind != REFERENCE_DATA)) {
                invalidate(caches, each);
                has_flushed |= each->kind == REFERENCE_FLUSH;
                references--;
                continue;
            }
            uint64_t line = each->address >> shift;
            descend(caches, 0, each->address, misses);
            while (line++ < (each->address + each->bytes - 1) >> shift)
                descend(caches, 0, line << shift, misses);
        }
    }
    if (has_flushed)
        fprintf(stderr,
                "heapsim: %s: din label 4 emptied the caches, as in Dinero III; "
                "Dinero IV would keep their lines\n",
                input->name);
    return references;
}

static int cache(char **operands)
{
    struct cache caches[CACHE_LEVELS];
    uint64_t misses[CACHE_LEVELS] = {0};
    create_caches(caches);
    struct input input = input_open(operands[0]);
    uint64_t references = simulate(&input, caches, misses);
    if (!references)
        fail("%s: holds no data references; Lackey needs --trace-mem=yes", input.name);
    input_close(&input);

    json_t *result = json_object();
    put_count(result, "references", references);
    json_t *described = put(result, "misses", json_object());
    for (int level = 0; level < CACHE_LEVELS; level++) {
        put_count(described, level_names[level], misses[level]);
        cache_free(&caches[level]);
    }
    print_object(result, as_json);
    return STATUS_DONE;
}

#define LEVEL_OPTION(name, level, help)                                                            \
    TEXT_OPTION(name, 0, &geometry_options[level], "SIZE,WAYS,LINE", help)

const struct command cache_command = {
    .name = "cache",
    .operands = "FILE --l1 SIZE,WAYS,LINE",
    .summary = "Run the caches alone on Valgrind Lackey output or a Dinero din file",
    .examples = "  valgrind --tool=lackey --trace-mem=yes --log-file=ls.lackey ls\n"
                "  heapsim cache ls.lackey --l1 48K,12,64 --l2 1M,16,64",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = (const struct command_option[]){LEVEL_OPTION("l1", 0, "The first-level data cache"),
                                               LEVEL_OPTION("l2", 1, "The second level"),
                                               LEVEL_OPTION("l3", 2, "The third level"),
                                               JSON_OPTION(&as_json),
                                               {0}},
    .run = cache,
};
