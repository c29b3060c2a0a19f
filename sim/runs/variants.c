#include "sim/runs/variants.h"

#include "allocators/real/settings.h"
#include "sim/runs/prices.h"
#include "support/fail.h"
#include "support/sizes.h"

#define MOST_BYTES (UINT64_C(1) << 44)

enum { USUAL_INITIAL = 4 << 20, USUAL_BALANCE = 32 << 20 };

const struct manager_option *common_options(enum manager_kind kind)
{
    static const struct manager_option of_allocators[] = {
        {"delay", .most = MOST_BYTES, .is_size = true}, {0}};
    static const struct manager_option of_collectors[] = {
        {"sizing", {"fixed", "jikes", "membalancer"}, .usual = SIZING_FIXED},
        {"initial", .least = PAGE_BYTES, .most = MOST_BYTES, .is_size = true,
         .usual = USUAL_INITIAL},
        {"balance", .least = 1, .most = MOST_BYTES, .is_size = true, .usual = USUAL_BALANCE},
        {0}};
    return kind == ALLOCATOR ? of_allocators : of_collectors;
}

char *spell_choice(const struct manager_option *option, uint64_t chosen)
{
    if (chosen == NOT_SET)
        return g_strdup("default");
    if (option->choices[0])
        return g_strdup(option->choices[chosen]);
    return option->is_size ? spell_size(chosen) : g_strdup_printf("%lu", chosen);
}

/* Returns -1 for the name of a library's environment variable. */
static int find_option(const struct manager_type *type, const char *key)
{
    for (int index = 0; type->options[index].key; index++)
        if (g_ascii_strcasecmp(type->options[index].key, key) == 0)
            return index;
    if (is_real(type) && is_variable_name(key))
        return -1;
    fail_usage("%s has no option '%s'; 'heapsim list' names the options", type->name, key);
}

static uint64_t parse_number(const struct manager_option *option, const char *text)
{
    uint64_t number;
    bool is_read = option->is_size
                       ? parse_size(text, &number)
                       : g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &number, NULL);
    if (!is_read || number < option->least || number > option->most)
        fail_usage("%s is a %s from %s to %s, not '%s'", option->key,
                   option->is_size ? "size" : "whole number", spell_choice(option, option->least),
                   spell_choice(option, option->most), text);
    return number;
}

static uint64_t parse_choice(const struct manager_option *option, const char *text)
{
    if (!option->choices[0])
        return parse_number(option, text);
    for (int index = 0; option->choices[index]; index++)
        if (g_ascii_strcasecmp(option->choices[index], text) == 0)
            return index;
    fail_usage("%s is one of %s, not '%s'", option->key, g_strjoinv(", ", (char **)option->choices),
               text);
}

static const char *find_conflict(const struct manager_type *variant)
{
    struct choices choices = choices_of(variant);
    if (chosen_sizing(choices) == SIZING_FIXED &&
        option_value(choices, "initial", USUAL_INITIAL) != USUAL_INITIAL)
        return "a fixed heap has no initial size; add sizing=jikes or sizing=membalancer";
    if (chosen_sizing(choices) != SIZING_MEMBALANCER &&
        option_value(choices, "balance", USUAL_BALANCE) != USUAL_BALANCE)
        return "balance is MemBalancer's constant; add sizing=membalancer";
    return variant->class->conflict ? variant->class->conflict(choices) : NULL;
}

/* One object and one name for each variant: the options that differ from the plain manager's. */
static const struct manager_type *intern(const struct manager_type *plain,
                                         struct manager_type variant)
{
    static GData *variants;
    static GMutex lock;
    g_autoptr(GString) name = g_string_new(plain->name);
    for (int index = 0; plain->options[index].key; index++) {
        if (variant.chosen[index] == plain->chosen[index])
            continue;
        g_autofree char *value = spell_choice(&plain->options[index], variant.chosen[index]);
        g_string_append_printf(name, ":%s=%s", plain->options[index].key, value);
    }
    for (const char *const *variable = variant.variables; variable && *variable; variable++) {
        g_autofree char *escaped = g_uri_escape_string(*variable, "=+", FALSE);
        g_string_append_printf(name, ":%s", escaped);
    }
    const char *conflict = find_conflict(&variant);
    if (conflict)
        fail_usage("%s: %s", name->str, conflict);

    variant.name = g_intern_string(name->str);
    if (is_real(&variant))
        require_sound_settings(&variant);
    g_mutex_lock(&lock);
    if (!g_datalist_get_data(&variants, variant.name)) {
        variant.options = g_memdup2(variant.options, (MAX_OPTIONS + 1) * sizeof *variant.options);
        variant.variables = (const char *const *)g_strdupv((char **)variant.variables);
        g_datalist_set_data(&variants, variant.name, g_memdup2(&variant, sizeof variant));
    }
    const struct manager_type *interned = g_datalist_get_data(&variants, variant.name);
    g_mutex_unlock(&lock);
    return interned;
}

/* Returns the variant's variables and one more, unless its value is empty. The caller frees them.
 */
static char **with_variable(const struct manager_type *variant, const char *name,
                            const char *escaped)
{
    g_autofree char *value = g_uri_unescape_string(escaped, NULL);
    if (!value)
        fail_usage("'%s' is no value for %s; write %%3A for ':', %%2C for ',', %%2F for '/' and "
                   "%%25 for '%%'",
                   escaped, name);
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    if (variant->variables)
        g_strv_builder_addv(variables, (const char **)variant->variables);
    g_autofree char *variable = g_strconcat(name, "=", value, NULL);
    if (*value)
        g_strv_builder_add(variables, variable);
    return g_strv_builder_end(variables);
}

static void combine(GPtrArray *types, const struct manager_type *plain, struct manager_type variant,
                    char **settings, unsigned already_set)
{
    if (!*settings) {
        const struct manager_type *type = intern(plain, variant);
        if (!g_ptr_array_find(types, type, NULL))
            g_ptr_array_add(types, (void *)type);
        return;
    }
    g_auto(GStrv) words = g_strsplit(*settings, "=", 2);
    if (g_strv_length(words) < 2)
        fail_usage("'%s' is not an option of %s; write KEY=VALUE%s", *settings, plain->name,
                   is_real(plain) ? ", with %3A for a ':' and %2C for a ',' in the value" : "");
    int option = find_option(plain, words[0]);
    unsigned bit = option < 0 ? 0 : 1U << option;
    if (already_set & bit)
        fail_usage("%s is set twice; to sweep it, write %s=A/B", words[0], words[0]);
    g_auto(GStrv) choices =
        *words[1] ? g_strsplit(words[1], "/", -1) : g_strdupv((char *[]){"", NULL});
    for (char **choice = choices; *choice; choice++) {
        struct manager_type next = variant;
        g_auto(GStrv) variables = option < 0 ? with_variable(&variant, words[0], *choice) : NULL;
        if (option < 0)
            next.variables = (const char *const *)variables;
        else if (plain->chosen[option] != NOT_SET || g_ascii_strcasecmp(*choice, "default") != 0)
            next.chosen[option] = parse_choice(&plain->options[option], *choice);
        combine(types, plain, next, settings + 1, already_set | bit);
    }
}

void add_variants(GPtrArray *types, const struct manager_class *class, const char *library,
                  char **settings)
{
    struct manager_option options[MAX_OPTIONS + 1] = {0};
    struct manager_type plain = {class, library ? library : class->name, options,
                                 .library = library};
    const struct manager_option *lists[] = {class->options, common_options(class->kind)};
    size_t count = 0;
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (const struct manager_option *option = lists[list]; option && option->key; option++) {
            g_assert(count < MAX_OPTIONS);
            plain.chosen[count] = option->usual;
            options[count++] = *option;
        }
    }
    look_up_prices(&plain);
    combine(types, &plain, plain, settings, 0);
}
