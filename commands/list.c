#include "commands/command.h"
#include "machine/settings.h"
#include "sim/managers.h"
#include "support/fail.h"
#include "traces/read.h"

static gboolean as_json;

static json_t *add_entry(json_t *list, const char *name, const char *summary)
{
    json_t *entry = json_pack("{ssss}", "name", name, "summary", summary);
    json_array_append_new(list, entry);
    return entry;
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
        }
    }
    json_decref(lists);
}

static int list(char **operands)
{
    (void)operands;
    json_t *lists = json_object();
    json_t *managers = put(lists, "managers", json_array());
    for (const struct manager_type *const *type = manager_types; *type; type++)
        put(add_entry(managers, (*type)->name, (*type)->summary), "kind",
            json_string(kind_name((*type)->kind)));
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
    .options = (const GOptionEntry[]){JSON_OPTION(&as_json), G_OPTION_ENTRY_NULL},
    .run = list,
};
