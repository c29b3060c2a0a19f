/* Which words hold pointers to blocks: those of the heap as links, all others as roots.
 *
 * Invariant: the pointers recorded here are exactly those that a reader of the trace knows of, and
 * all point at allocated blocks. */
#ifndef TRACES_RECORDER_NATIVE_POINTERS_H
#define TRACES_RECORDER_NATIVE_POINTERS_H

#include "traces/recorder/native/heap.h"

enum { WORD_BYTES = 8 };

/* For each word below MAPPED_LIMIT, then each of the heap: the index of its pointer, or 0. */
extern uint32_t *shadow;

ALWAYS_INLINE uint32_t *shadow_of(Addr place)
{
    return &shadow[(place < MAPPED_LIMIT ? place : place - HEAP_START + MAPPED_LIMIT) / WORD_BYTES];
}

/* Whether a store lies within one word of its block, and neither makes nor erases a pointer. */
ALWAYS_INLINE bool is_plain_store(const struct block *holder, Addr address, SizeT bytes,
                                  const uint64_t *data)
{
    Addr place = VG_ROUNDDN(address, WORD_BYTES);
    Addr value = bytes == WORD_BYTES ? *data : *(Addr *)place;
    return address + bytes <= place + WORD_BYTES && !is_heap_address(value) &&
           !(holder->outgoing && *shadow_of(place));
}

void pointers_open(void);

/* Reports a store to a block or, if `holder` is null, to memory outside the heap and the stacks.
 * `data` is what was stored, or null if it is not known. */
void write_memory(struct block *holder, Addr address, SizeT bytes, const void *data);

/* Finds the pointers that were written in pieces. Call with the log drained, before the heap
 * changes. */
void settle_pointers(void);

/* Erases the pointers to a block that is about to be freed. */
void forget_pointers_to(struct block *block);

/* Before and after a block becomes another object where it is. Its pointers stay good, and the
 * program may never write them again, so the trace is told of each anew. */
void suspend_pointers_to(const struct block *block);
void restore_pointers_to(const struct block *block);

/* Erases the pointers in a part of a block. */
void forget_pointers_in(struct block *block, Addr start, SizeT bytes);

/* Drops the pointers in a freed block, passing to `heir`, if there is one, those that fit it. */
void bequeath_pointers(struct block *block, struct block *heir);

/* Clears the roots in memory that has been unmapped. */
void drop_roots(Addr start, SizeT bytes);

/* For memory that has moved to where there are no roots. */
void move_roots(Addr from, Addr to, SizeT bytes);

/* The slots from this one up are unused. */
uint32_t root_slots_made(void);

void visit_root_targets(void (*visit)(struct block *target));
void visit_link_targets(const struct block *holder, void (*visit)(struct block *target));

ULong forgotten_pointers(void);

#endif
