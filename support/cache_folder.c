#include "support/cache_folder.h"

#include <sys/stat.h>
#include <unistd.h>

/* Only files with this ending are ever removed, so the folder may be one that holds others. */
#define ENTRY_ENDING ".heapsim-cache"

static char *own_folder;

void use_cache_folder(const char *path)
{
    own_folder = g_strdup(path);
}

char *cache_folder(void)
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
    int64_t first = ((const struct cache_entry *)one)->last_use;
    int64_t second = ((const struct cache_entry *)other)->last_use;
    return (first < second) - (first > second);
}

static void clear_entry(void *entry)
{
    g_free(((struct cache_entry *)entry)->path);
    g_free(((struct cache_entry *)entry)->kind);
}

static char *kind_of(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
    return length && name[length] == '.' ? g_strndup(name, length) : g_strdup("other");
}

GArray *list_cache_entries(void)
{
    g_autofree char *folder = cache_folder();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct cache_entry));
    g_array_set_clear_func(entries, clear_entry);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (!g_str_has_suffix(name, ENTRY_ENDING) || stat(path, &status) != 0)
            continue;
        struct cache_entry entry = {g_steal_pointer(&path), kind_of(name),
                                    MAX(status.st_size, status.st_blocks * S_BLKSIZE),
                                    status.st_mtime};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, newest_first);
    return entries;
}

void trim_cache_folder(void)
{
    if (own_folder)
        return;
    g_autoptr(GArray) entries = list_cache_entries();
    uint64_t bytes = 0;
    for (guint index = 0; index < entries->len; index++) {
        const struct cache_entry *entry = &g_array_index(entries, struct cache_entry, index);
        bytes += entry->bytes;
        if (bytes > MOST_CACHE_BYTES)
            unlink(entry->path);
    }
}
