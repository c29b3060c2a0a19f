/* Which words hold pointers to blocks: those of the heap as links, all others as roots.
 *
 * Invariant: the pointers recorded here are exactly those that a reader of the trace knows of, and
 * all point at allocated blocks. */
#ifndef TRACES_RECORDER_NATIVE_POINTERS_H
#define TRACES_RECORDER_NATIVE_POINTERS_H

#include "traces/recorder/native/heap.h"

enum { WORD_BYTES = 8 };

void pointers_open(void);

/* Reports a store to a block or, if `holder` is null, to memory outside the heap and the stacks.
 * `data` is what was stored, or null if it is not known. */
void write_memory(struct block *holder, Addr address, SizeT bytes, const void *data);

/* Finds the pointers that were written in pieces. Call with the log drained, before the heap
 * changes. */
void settle_pointers(void);

/* Erases the pointers to a block that is about to be freed. */
void forget_pointers_to(struct block *block);

/* Drops the pointers in a freed block, passing to `heir`, if there is one, those that fit it. */
void bequeath_pointers(struct block *block, struct block *heir);

/* Clears the roots in memory that has been unmapped. */
void drop_roots(Addr start, SizeT bytes);

ULong forgotten_pointers(void);

#endif
