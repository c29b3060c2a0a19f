#include "support/cache_folder.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only files with this ending are ever removed, so the folder may be one that holds others. */
#define ENTRY_ENDING ".heapsim-cache"
#define MOST_BYTES (UINT64_C(16) << 30)

struct entry {
    char *path;
    struct stat status;
};

static char *own_folder;

void use_cache_folder(const char *path)
{
    own_folder = g_strdup(path);
}

static char *cache_folder(void)
{
    const char *chosen = own_folder ? own_folder : g_getenv("HEAPSIM_CACHE");
    return chosen && *chosen ? g_strdup(chosen)
                             : g_build_filename(g_get_user_cache_dir(), "heapsim", NULL);
}

char *cache_entry_path(const char *key)
{
    g_autofree char *folder = cache_folder();
    g_autofree char *path = g_strconcat(folder, "/", key, ENTRY_ENDING, NULL);
    bool is_usable = access(path, R_OK) == 0 ||
                     (g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK | X_OK) == 0);
    return is_usable ? g_steal_pointer(&path) : NULL;
}

static int newest_first(const void *one, const void *other)
{
    time_t first = ((const struct entry *)one)->status.st_mtime;
    time_t second = ((const struct entry *)other)->status.st_mtime;
    return (first < second) - (first > second);
}

void trim_cache_folder(void)
{
    if (own_folder)
        return;
    g_autofree char *folder = cache_folder();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct entry entry = {.path = g_build_filename(folder, name, NULL)};
        if (g_str_has_suffix(name, ENTRY_ENDING) && stat(entry.path, &entry.status) == 0)
            g_array_append_val(entries, entry);
        else
            g_free(entry.path);
    }
    g_array_sort(entries, newest_first);
    uint64_t bytes = 0;
    for (guint index = 0; index < entries->len; index++) {
        struct entry *entry = &g_array_index(entries, struct entry, index);
        bytes += entry->status.st_size;
        if (bytes > MOST_BYTES)
            unlink(entry->path);
        g_free(entry->path);
    }
}
