/* The folder that keeps what can be worked out again: $HEAPSIM_CACHE, or heapsim in the user's
 * cache folder. */
#ifndef SUPPORT_CACHE_FOLDER_H
#define SUPPORT_CACHE_FOLDER_H

#include <glib.h>
#include <stdint.h>

#define MOST_CACHE_BYTES (UINT64_C(16) << 30)

struct cache_entry {
    char *path;
    char *kind;
    uint64_t bytes; /* that it takes on the disk */
    int64_t last_use;
};

/* Keeps entries in this folder instead, with no limit on its size. */
void use_cache_folder(const char *path);

/* The caller frees it. */
char *cache_folder(void);

/* Null if the entry is absent and the folder cannot be written. The caller frees it. A key is a
 * word for its kind of entry, a full stop, and whatever tells it from the others. */
char *cache_entry_path(const char *key);

/* Returns a list of struct cache_entry, the most recently used first. */
GArray *list_cache_entries(void);

/* Removes the entries used longest ago, down to the folder's size limit. */
void trim_cache_folder(void);

#endif
