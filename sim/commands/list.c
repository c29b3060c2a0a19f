#include "sim/commands/command.h"
#include "sim/machine/settings.h"
#include "sim/runs/managers.h"
#include "sim/runs/variants.h"
#include "support/fail.h"
#include "traces/read.h"

static gboolean as_json;

static json_t *add_entry(json_t *list, const char *name, const char *summary)
{
    json_t *entry = json_pack("{ssss}", "name", name, "summary", summary);
    json_array_append_new(list, entry);
    return entry;
}

/* Puts each option's choices, the default first; or if it is a number, its default alone. */
static void put_options(json_t *entry, const struct manager_option *option)
{
    json_t *options = put(entry, "options", json_object());
    for (; option && option->key; option++) {
        json_t *choices = put(options, option->key, json_array());
        g_autofree char *usual = spell_choice(option, option->usual);
        json_array_append_new(choices, json_string(usual));
        for (size_t choice = 0; option->choices[choice]; choice++)
            if (choice != option->usual)
                json_array_append_new(choices, json_string(option->choices[choice]));
    }
}

static void add_manager(json_t *list, const struct manager_class *class)
{
    json_t *entry = add_entry(list, class->name, class->summary);
    put(entry, "kind", json_string(kind_name(class->kind)));
    put(entry, "real", json_boolean(class->edition));
    put_options(entry, class->options);
    json_t *calibrations = put(entry, "calibrations", json_array());
    for (const char *const *settings = class->calibrations; settings && *settings; settings++)
        json_array_append_new(calibrations, json_string(*settings));
}

static void add_common_options(json_t *list, enum manager_kind kind)
{
    g_autofree char *name = g_strconcat(kind_name(kind), "s", NULL);
    put_options(add_entry(list, name, "each of them takes"), common_options(kind));
}

static void print_options(json_t *options)
{
    const char *key;
    json_t *choices;
    json_object_foreach(options, key, choices)
    {
        printf("%17s:%s", "", key);
        for (size_t index = 0; index < json_array_size(choices); index++)
            printf("%c%s", index ? '/' : '=', json_string_value(json_array_get(choices, index)));
        putchar('\n');
    }
}

static void print_lists(json_t *lists)
{
    const char *heading;
    json_t *list;
    json_object_foreach(lists, heading, list)
    {
        puts(heading);
        for (size_t index = 0; index < json_array_size(list); index++) {
            const char *name, *summary, *kind = NULL;
            json_unpack(json_array_get(list, index), "{sssss?s}", "name", &name, "summary",
                        &summary, "kind", &kind);
            printf("  %-12s %s%s%s\n", name, kind ? kind : "", kind ? ": " : "", summary);
            print_options(json_object_get(json_array_get(list, index), "options"));
        }
    }
    json_decref(lists);
}

static int list(char **operands)
{
    (void)operands;
    json_t *lists = json_object();
    json_t *managers = put(lists, "managers", json_array());
    for (const struct manager_class *const *class = manager_classes(); *class; class++)
        add_manager(managers, *class);
    json_t *common = put(lists, "options", json_array());
    add_common_options(common, ALLOCATOR);
    add_common_options(common, COLLECTOR);
    json_t *machines = put(lists, "machines", json_array());
    for (const struct machine_preset *preset = machine_presets; preset->name; preset++)
        add_entry(machines, preset->name, preset->summary);
    json_t *formats = put(lists, "formats", json_array());
    for (const struct trace_format *format = trace_formats; format->name; format++)
        add_entry(formats, format->name, format->summary);

    if (as_json)
        print_object(lists, true);
    else
        print_lists(lists);
    return STATUS_DONE;
}

const struct command list_command = {
    .name = "list",
    .operands = "",
    .summary = "Name the managers, machines and trace formats",
    .examples = "  heapsim list",
    .options = (const struct command_option[]){JSON_OPTION(&as_json), {0}},
    .run = list,
};
