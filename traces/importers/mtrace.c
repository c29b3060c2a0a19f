/* glibc's mtrace: `[@ CALLER] + ADDRESS BYTES`, `- ADDRESS`, and for a realloc `< OLD` and then
 * `> ADDRESS BYTES`. `!` is a realloc that failed, and `=` marks the start and the end. */
#include "traces/importers/formats.h"
#include "traces/importers/importer.h"

#include <xxhash.h>

struct mtrace {
    struct importer importer;
    struct number_map blocks; /* by address */
    struct number_map sites;  /* by a hash of the caller as the file spells it */
    bool in_realloc;
    uint32_t old; /* of that realloc; null if unknown */
};

bool claims_mtrace(struct input *input, const char *first_line)
{
    (void)input;
    return matches("^(=\\s+Start|@\\s|[-+<]\\s+0x)", first_line);
}

/* `FILE:(SYMBOL+OFFSET)[ADDRESS]`, where the file or the symbol may be missing. The path may hold
 * any letter, so this works from the end. */
static char *name_caller(char *caller)
{
    char *place = strrchr(caller, '[');
    if (!place)
        return g_strdup(caller);
    char *end = place;
    *place++ = 0;
    char *symbol = end > caller && end[-1] == ')' ? strrchr(caller, '(') : NULL;
    if (symbol) {
        end[-1] = *symbol = 0;
        end = symbol;
        place = strchr("+-", symbol[1]) ? place : symbol + 1;
    }
    if (end == caller)
        return g_strdup(place);
    end[-1] = 0;
    g_autofree char *file = g_path_get_basename(caller);
    return g_strdup_printf("%s (%s)", place, file);
}

static uint32_t site_of(struct mtrace *mtrace, char *caller)
{
    if (!caller)
        return 0;
    uint64_t hash = XXH3_64bits(caller, strlen(caller));
    uint32_t site = number_map_get(&mtrace->sites, hash);
    if (!site) {
        g_autofree char *name = name_caller(caller);
        site = import_site(&mtrace->importer, name);
        if (site)
            number_map_set(&mtrace->sites, hash, site);
    }
    return site;
}

/* Without its closing bracket; null if the line has none. */
static char *take_caller(struct importer *importer)
{
    char *record = importer->line.rest;
    if (*record != '@')
        return NULL;
    char *end = strrchr(record, ']');
    if (!end)
        refuse_record(importer, record);
    *end = 0;
    importer->line.rest = skip_blanks(end + 1);
    return skip_blanks(record + 1);
}

static uint64_t take_address(struct line_reader *line)
{
    if (*line->rest != '(' || !g_str_has_prefix(line->rest, "(nil)"))
        return take_hexadecimal(line, "the address");
    line->rest = skip_blanks(line->rest + strlen("(nil)"));
    return 0;
}

static void take_record(struct mtrace *mtrace)
{
    struct importer *importer = &mtrace->importer;
    char *caller = take_caller(importer);
    char kind = take_kind(importer, "+-<>!=");
    if (mtrace->in_realloc != (kind == '>'))
        refuse(&importer->line, "a realloc must be a '<' line and then a '>' line");
    mtrace->in_realloc = kind == '<';
    if (kind == '=' || kind == '!')
        return;
    uint64_t address = take_address(&importer->line);
    uint64_t bytes = kind == '+' || kind == '>' ? take_hexadecimal(&importer->line, "the size") : 0;
    end_record(importer);
    if (importer->line.input->ends_inside_line) /* as a crash leaves it: glibc writes in blocks */
        count_irregular(importer, UNFINISHED_LINE);
    if (kind == '<') {
        mtrace->old = number_map_remove(&mtrace->blocks, address);
        if (!mtrace->old)
            count_irregular(importer, UNKNOWN_FREE);
    } else if (address && kind == '-') {
        import_free(importer, number_map_remove(&mtrace->blocks, address));
    } else if (address) {
        import_block(importer, &mtrace->blocks, address, bytes, site_of(mtrace, caller),
                     kind == '>' ? mtrace->old : 0);
    }
}

void read_mtrace(struct input *input, event_consumer *consume, void *context)
{
    struct mtrace mtrace = {.importer = importer_start("mtrace", input, consume, context)};
    declare_origin(&mtrace.importer, "pointers accesses instructions threads");
    while (next_line(&mtrace.importer.line))
        take_record(&mtrace);
    if (mtrace.in_realloc)
        input_report_damage(input, g_strdup("truncated between the two lines of a realloc"));
    number_map_free(&mtrace.blocks);
    number_map_free(&mtrace.sites);
    importer_finish(&mtrace.importer);
}
