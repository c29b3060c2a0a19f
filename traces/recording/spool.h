/* The trace of one program in one process, in a nameless file until it is saved or dropped. That of
 * a forked child holds only its own events, and refers to the start of its parent's. */
#ifndef TRACES_RECORDING_SPOOL_H
#define TRACES_RECORDING_SPOOL_H

#include <stddef.h>
#include <stdint.h>

struct spool;

/* It lies on the disk that `trace_path` does. `parent` may be null. */
struct spool *spool_start(const char *trace_path, struct spool *parent);

/* It lasts while a child refers to it. */
void spool_drop(struct spool *spool);

void spool_add_block(struct spool *spool, const uint64_t *words, size_t count);
bool spool_has_blocks(const struct spool *spool);

/* Writes the whole trace, ending with `notes`, a line each. Only dropping may follow. */
void spool_save(struct spool *spool, const char *path, const char *notes);

#endif
