#include "sim/runs/remembered.h"

#include "sim/replay/key.h"
#include "support/cache_folder.h"

uint64_t remembered_size(const char *what, size_finder *find, const struct tape *tape,
                         struct run_options options)
{
    g_autofree char *inputs = run_key(tape, options.type, options.machine, what);
    g_autofree char *key = g_strconcat("minimum.", inputs, NULL);
    g_autofree char *path = cache_entry_path(key);
    g_autofree char *text = NULL;
    guint64 bytes;
    if (path && g_file_get_contents(path, &text, NULL, NULL) &&
        g_ascii_string_to_unsigned(text, 10, 1, UINT64_MAX, &bytes, NULL))
        return bytes;

    bytes = find(tape, options);
    g_autofree char *found = g_strdup_printf("%lu", bytes);
    if (path)
        g_file_set_contents(path, found, -1, NULL); /* failing to remember costs only time */
    return bytes;
}
