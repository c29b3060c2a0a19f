#include "traces/importers/heaptrack_stacks.h"

/* The depth is the recorder's. The lengths keep C++'s names within the limit of a site. */
enum { SITE_INSTRUCTIONS = 12, NAME_BYTES = 300, INSTRUCTION_BYTES = 4096 };

struct segment {
    uint64_t start, bytes, module_start;
    const char *module;
};

static int locate_address(const void *segment, const void *address)
{
    const struct segment *known = segment;
    uint64_t wanted = *(const uint64_t *)address;
    return wanted < known->start ? -1 : wanted - known->start >= known->bytes;
}

static int compare_segments(const void *first, const void *second, void *unused)
{
    (void)unused;
    return locate_address(second, &((const struct segment *)first)->start);
}

struct heaptrack_stacks stacks_start(struct importer *importer)
{
    struct heaptrack_stacks stacks = {.importer = importer,
                                      .texts = g_string_chunk_new(1 << 16),
                                      .scratch = g_string_new(""),
                                      .program = "",
                                      .segments =
                                          g_tree_new_full(compare_segments, NULL, g_free, NULL)};
    array_push(stacks.strings, "");
    array_push(stacks.instructions, (struct instruction){"unknown"});
    array_push(stacks.nodes, (struct stack_node){0});
    return stacks;
}

void stacks_free(struct heaptrack_stacks *stacks)
{
    g_string_chunk_free(stacks->texts);
    g_string_free(stacks->scratch, TRUE);
    array_free(stacks->strings);
    array_free(stacks->instructions);
    array_free(stacks->nodes);
    g_tree_unref(stacks->segments);
    number_map_free(&stacks->addresses);
}

/* From version 3 on its length comes first. Before, it is the rest of the line, or in a list a
 * word. */
static const char *take_string(struct heaptrack_stacks *stacks, bool is_in_list)
{
    struct line_reader *line = &stacks->importer->line;
    uint64_t length = stacks->has_sized_strings ? take_hexadecimal(line, "the string's length")
                      : is_in_list              ? strcspn(line->rest, " \t")
                                                : SIZE_MAX;
    char *text = line->rest;
    length = strnlen(text, MIN(length, MAX_LINE_BYTES));
    line->rest = skip_blanks(text + length);
    return g_strchomp(g_string_chunk_insert_len(stacks->texts, text, (gssize)length));
}

static const char *take_known_string(struct heaptrack_stacks *stacks, const char *role)
{
    struct line_reader *line = &stacks->importer->line;
    return at_line_end(line->rest)
               ? ""
               : stacks->strings.items[take_index(line, stacks->strings.count, role)];
}

static const char *without_folders(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void append_frame(GString *text, const char *function, uint64_t address, const char *file,
                         uint64_t line)
{
    if (*function)
        g_string_append_len(text, function, (gssize)strnlen(function, NAME_BYTES));
    else
        g_string_append_printf(text, "%#lx", address);
    if (line)
        g_string_append_printf(text, " (%.*s:%lu)", NAME_BYTES, without_folders(file), line);
    else if (*file)
        g_string_append_printf(text, " (%.*s)", NAME_BYTES, without_folders(file));
}

/* Of the frames in `scratch`. */
static uint32_t add_instruction(struct heaptrack_stacks *stacks, bool is_in_main)
{
    array_push(stacks->instructions,
               (struct instruction){g_string_chunk_insert(stacks->texts, stacks->scratch->str),
                                    is_in_main});
    return stacks->instructions.count - 1;
}

/* `ADDRESS MODULE [FUNCTION [FILE LINE]]`, then the last three again for each function that it was
 * inlined into. */
static void take_instruction(struct heaptrack_stacks *stacks)
{
    struct line_reader *line = &stacks->importer->line;
    uint64_t address = take_hexadecimal(line, "the address");
    const char *module = take_known_string(stacks, "the module");
    GString *text = g_string_truncate(stacks->scratch, 0);
    const char *function;
    do {
        function = take_known_string(stacks, "the function");
        const char *file = take_known_string(stacks, "the file");
        uint64_t number = at_line_end(line->rest) ? 0 : take_hexadecimal(line, "the line");
        if (text->len)
            g_string_append(text, " < ");
        append_frame(text, function, address, *file ? file : module, *file ? number : 0);
    } while (!at_line_end(line->rest) && text->len < INSTRUCTION_BYTES);
    add_instruction(stacks, g_str_equal(function, "main"));
}

/* `PATH START (OFFSET BYTES)...`, where the path x is the program's, and - unloads all. */
static void take_module(struct heaptrack_stacks *stacks)
{
    struct line_reader *line = &stacks->importer->line;
    const char *path = take_string(stacks, true);
    if (g_str_equal(path, "-")) {
        g_tree_remove_all(stacks->segments);
        number_map_free(&stacks->addresses);
        stacks->addresses = (struct number_map){0};
        return;
    }
    struct segment segment = {.module = g_str_equal(path, "x") ? stacks->program : path,
                              .module_start = take_hexadecimal(line, "the module's address")};
    while (!at_line_end(line->rest)) {
        segment.start = segment.module_start + take_hexadecimal(line, "a segment's offset");
        segment.bytes = take_hexadecimal(line, "a segment's size");
        struct segment *kept = g_memdup2(&segment, sizeof segment);
        g_tree_replace(stacks->segments, kept, kept);
    }
}

static uint32_t instruction_at(struct heaptrack_stacks *stacks, uint64_t address)
{
    uint32_t instruction = number_map_get(&stacks->addresses, address);
    if (instruction || !address)
        return instruction;
    const struct segment *segment = g_tree_search(stacks->segments, locate_address, &address);
    append_frame(g_string_truncate(stacks->scratch, 0), "",
                 address - (segment ? segment->module_start : 0), segment ? segment->module : "",
                 0);
    instruction = add_instruction(stacks, false);
    number_map_set(&stacks->addresses, address, instruction);
    return instruction;
}

static void take_node(struct heaptrack_stacks *stacks)
{
    struct line_reader *line = &stacks->importer->line;
    uint32_t instruction = stacks->is_raw
                               ? instruction_at(stacks, take_hexadecimal(line, "the address"))
                               : take_index(line, stacks->instructions.count, "the instruction");
    uint32_t caller = take_index(line, stacks->nodes.count, "the caller");
    end_record(stacks->importer);
    array_push(stacks->nodes, (struct stack_node){instruction, caller});
}

void take_stack_record(struct heaptrack_stacks *stacks, char kind)
{
    stacks->is_raw |= kind == 'x' || kind == 'm';
    if (kind == 't')
        take_node(stacks);
    else if (kind == 'i')
        take_instruction(stacks);
    else if (kind == 's')
        array_push(stacks->strings, take_string(stacks, false));
    else if (kind == 'x')
        stacks->program = take_string(stacks, false);
    else
        take_module(stacks);
}

/* Like the recorder's sites, it starts past `operator new` and ends at `main`. */
static uint32_t name_site(struct heaptrack_stacks *stacks, uint32_t node)
{
    GString *name = g_string_truncate(stacks->scratch, 0);
    for (int depth = 0; node && depth < SITE_INSTRUCTIONS; depth++) {
        struct instruction at = stacks->instructions.items[stacks->nodes.items[node].instruction];
        node = at.is_in_main ? 0 : stacks->nodes.items[node].caller;
        if (name->len)
            g_string_append(name, " < ");
        else if (node && g_str_has_prefix(at.frames, "operator new"))
            continue;
        g_string_append(name, at.frames);
    }
    return import_site(stacks->importer, name->str);
}

uint32_t take_stack_site(struct heaptrack_stacks *stacks)
{
    uint32_t node = take_index(&stacks->importer->line, stacks->nodes.count, "the stack");
    if (node && !stacks->nodes.items[node].site)
        stacks->nodes.items[node].site = name_site(stacks, node);
    return stacks->nodes.items[node].site;
}
