/* A native site is a call stack, innermost first. It loses the frames of libraries and of
 * allocation wrappers, and keeps the next few. The recorder marks a library's frame with square
 * brackets. A wrapper is known by its name, or because its callers choose the size.
 *
 * A Java site is "CLASS at STACK", or "CLASS (before begin)". It loses only the JDK's frames. */
#include "oracle/site_names.h"

#include "oracle/plain_frames.h"
#include "support/patterns.h"

enum { KEPT_FRAMES = 3 };

struct stack {
    char *class; /* of a Java site with a stack, or null */
    char **frames;
    char **top;          /* the first that is kept so far */
    uint64_t bytes;      /* of the first object */
    bool is_via_library; /* which then chose the size */
};

/* What all stacks with the same top have shown. */
struct callers {
    const struct stack *first;
    bool are_several, choose_size;
};

static bool is_like(GRegex **regex, const char *pattern, const char *frame)
{
    if (g_once_init_enter(regex))
        g_once_init_leave(regex, compile_pattern(pattern, G_REGEX_CASELESS));
    return regex_matches(*regex, frame);
}

static bool is_named_like_malloc(const char *frame)
{
    static GRegex *regex;
    return is_like(
        &regex, "^([^ (]*((m|c|re)alloc|(str|strn|mem)dup|memalign)[^ (]* |operator new)", frame);
}

/* Of C's, C++'s or Rust's own library, as far as its text tells. */
static bool is_runtime(const char *frame)
{
    static GRegex *regex;
    return is_like(&regex,
                   "^([^(]* )?(std|__gnu_cxx)::|^<?(alloc|core|hashbrown)::| as (alloc|core)::|"
                   "^(__rustc::)?__r(ust|dl)_|\\[(lib(c|stdc\\+\\+)\\.so.*|.*\\.(h|tcc|rs):\\d+)]$",
                   frame);
}

bool has_own_line(const char *frame)
{
    /* NOLINTNEXTLINE(*NonNullParamChecker): a site has at least one frame */
    const char *colon = strrchr(frame, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    return digits && g_str_equal(colon + 1 + digits, ")");
}

static bool is_runtime_by_name(const char *frame)
{
    return !has_own_line(frame) && is_runtime(frame);
}

static bool marks_libraries(char **sites)
{
    for (; *sites; sites++)
        if (strstr(*sites, "]" FRAME_SEPARATOR) ||
            (g_str_has_suffix(*sites, "]") && strstr(*sites, " [")))
            return true;
    return false;
}

/* Returns false, with the stack as it was, if no frame has a line of the user's. */
static bool keep_own_lines(struct stack *stack)
{
    char **first = stack->frames;
    while (*first && !has_own_line(*first))
        first++;
    if (!*first)
        return false;
    char **kept = stack->top = first;
    for (char **frame = first; *frame; frame++) {
        char *text = g_steal_pointer(frame);
        if (has_own_line(text))
            *kept++ = text;
        else
            g_free(text);
    }
    return true;
}

static void skip_runtime(struct stack *stack)
{
    char **first = stack->frames;
    while (*first && is_runtime(*first))
        first++;
    stack->top = *first ? first : stack->frames;
}

/* A function with no symbol may be the inside of one that has. */
static bool is_wrapper(const struct stack *stack, const struct callers *callers)
{
    char **frame = stack->top;
    bool passes_size_on = callers->choose_size && !stack->is_via_library;
    while (g_str_has_prefix(*frame, "0x") && frame[1] && frame[2] && !passes_size_on)
        frame++;
    return passes_size_on || is_named_like_malloc(*frame) || is_runtime_by_name(*frame) ||
           (callers->are_several && g_strstr_len(*frame, (gssize)strcspn(*frame, "(["), "alloc"));
}

/* Returns whether any stack lost a frame. */
static bool drop_wrappers(struct stack *stacks, size_t count)
{
    g_autoptr(GHashTable) by_top = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (const struct stack *stack = stacks; stack < stacks + count; stack++) {
        if (!stack->top[1])
            continue;
        struct callers *callers = g_hash_table_lookup(by_top, *stack->top);
        if (!callers) {
            g_hash_table_insert(by_top, *stack->top,
                                g_memdup2(&(struct callers){stack}, sizeof *callers));
        } else if (!g_str_equal(callers->first->top[1], stack->top[1])) {
            callers->are_several = true;
            callers->choose_size |= callers->first->bytes != stack->bytes;
        }
    }
    bool dropped = false;
    for (struct stack *stack = stacks; stack < stacks + count; stack++) {
        if (stack->class || !stack->top[1] ||
            !is_wrapper(stack, g_hash_table_lookup(by_top, *stack->top)))
            continue;
        stack->top++;
        dropped = true;
    }
    return dropped;
}

/* Java writes an array's class as [I or [Ljava.lang.String; */
static char *spell_class(const char *name)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    size_t depth = strspn(name, "[");
    const char *element = name + depth;
    const char *letter = *element && !element[1] ? strchr(letters, *element) : NULL;
    if (!depth || !(letter || (*element == 'L' && g_str_has_suffix(element, ";"))))
        return g_strdup(name);
    GString *text = letter ? g_string_new(primitives[letter - letters])
                           : g_string_new_len(element + 1, (gssize)strlen(element) - 2);
    while (depth--)
        g_string_append(text, "[]");
    return g_string_free(text, FALSE);
}

/* A class's name has no space in it. */
static char *spell_java_site(const char *site)
{
    g_auto(GStrv) parts = g_strsplit(site, " ", 2);
    g_autofree char *class = spell_class(*site ? parts[0] : "");
    return g_strjoin(" ", class, *site ? parts[1] : NULL, NULL);
}

static char *name_of(const struct stack *stack)
{
    char *kept[KEPT_FRAMES + 1] = {*stack->top};
    bool skips_runtime = !is_runtime_by_name(*stack->top);
    for (char **frame = stack->top + 1, **next = kept + 1; *frame && next < kept + KEPT_FRAMES;
         frame++)
        if (!skips_runtime || !is_runtime_by_name(*frame))
            *next++ = *frame;
    g_autofree char *frames = g_strjoinv(FRAME_SEPARATOR, kept);
    g_autofree char *name = g_strconcat(stack->class ? stack->class : "", frames, NULL);
    return spell_java_site(name);
}

static struct stack split_site(const char *site)
{
    const char *space = strchr(site, ' ');
    size_t prefix = space && g_str_has_prefix(space, " at ") ? space + strlen(" at ") - site : 0;
    return (struct stack){
        prefix ? g_strndup(site, prefix) : NULL,
        g_strsplit(site[prefix] ? site + prefix : "unknown", FRAME_SEPARATOR, -1)};
}

GPtrArray *merge_sites(char **sites, const uint64_t *first_bytes, uint32_t *merged)
{
    enum { MOST_WRAPPERS = 8 };
    size_t count = g_strv_length(sites);
    bool is_marked = marks_libraries(sites);
    struct stack *stacks = g_new0(struct stack, count);
    for (size_t site = 0; site < count; site++) {
        struct stack *stack = &stacks[site];
        *stack = split_site(sites[site]);
        for (char **frame = stack->frames; *frame; frame++)
            make_frame_plain(*frame);
        stack->bytes = first_bytes[site];
        if (!is_marked || !keep_own_lines(stack))
            skip_runtime(stack);
        stack->is_via_library = stack->top != stack->frames;
    }
    for (int round = 0; round < MOST_WRAPPERS && drop_wrappers(stacks, count);)
        round++;

    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t site = 0; site < count; site++) {
        g_autofree char *name = name_of(&stacks[site]);
        if (!g_hash_table_contains(indexes, name)) {
            g_ptr_array_add(names, g_strdup(name));
            g_hash_table_insert(indexes, names->pdata[names->len - 1],
                                GUINT_TO_POINTER(names->len - 1));
        }
        merged[site] = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, name));
        g_strfreev(stacks[site].frames);
        g_free(stacks[site].class);
    }
    g_free(stacks);
    return names;
}
