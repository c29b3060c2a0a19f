/* The folder that keeps what can be worked out again: $HEAPSIM_CACHE, or heapsim in the user's
 * cache folder. */
#ifndef SUPPORT_CACHE_FOLDER_H
#define SUPPORT_CACHE_FOLDER_H

/* Keeps entries in this folder instead, with no limit on its size. */
void use_cache_folder(const char *path);

/* Null if the entry is absent and the folder cannot be written. The caller frees it. */
char *cache_entry_path(const char *key);

/* Removes the entries used longest ago, down to the folder's size limit. */
void trim_cache_folder(void);

#endif
