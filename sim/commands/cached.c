#include "sim/commands/command.h"
#include "support/cache_folder.h"
#include "support/fail.h"
#include "support/json.h"

#include <errno.h>
#include <unistd.h>

static gboolean clears, as_json;

static void count_entry(json_t *tally, const struct cache_entry *entry)
{
    put_count(tally, "entries", get_count(tally, "entries") + 1);
    put_count(tally, "total_bytes", get_count(tally, "total_bytes") + entry->bytes);
}

static int cached(char **operands)
{
    (void)operands;
    g_autofree char *folder = cache_folder();
    json_t *shown =
        json_pack("{sosisi}", "folder", json_text(folder), "entries", 0, "total_bytes", 0);
    put_count(shown, "limit_bytes", MOST_CACHE_BYTES);
    json_t *kinds = put(shown, "kinds", json_object());
    g_autoptr(GArray) entries = list_cache_entries();
    for (guint index = 0; index < entries->len; index++) {
        const struct cache_entry *entry = &g_array_index(entries, struct cache_entry, index);
        if (clears && unlink(entry->path) != 0 && errno != ENOENT)
            fail("cannot remove %s: %s", entry->path, g_strerror(errno));
        json_t *kind = json_object_get(kinds, entry->kind);
        count_entry(kind ? kind : put(kinds, entry->kind, json_object()), entry);
        count_entry(shown, entry);
    }
    print_object(clears ? json_pack("{so}", "removed", shown) : shown, as_json);
    return STATUS_DONE;
}

const struct command cached_command = {
    .name = "cached",
    .operands = "[--clear]",
    .summary = "Show or clear the folder of cached tapes, libraries' logs and minimum heaps",
    .examples = "  heapsim cached\n"
                "  heapsim cached --clear",
    .options =
        (const struct command_option[]){
            FLAG_OPTION("clear", &clears, "Remove them all; each is made again when it is needed"),
            JSON_OPTION(&as_json),
            {0}},
    .run = cached,
};
