/* The folder that keeps what can be worked out again: $HEAPSIM_CACHE, or heapsim in the user's
 * cache folder. */
#ifndef SUPPORT_CACHE_FOLDER_H
#define SUPPORT_CACHE_FOLDER_H

/* Null if the folder cannot be written, in which case nothing is kept. The caller frees it. */
char *cache_entry_path(const char *key);

/* Removes the entries used longest ago, down to the folder's size limit. */
void trim_cache_folder(void);

#endif
