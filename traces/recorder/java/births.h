/* Sees the VM allocate, and tells its initialising stores from the program's.
 *
 * A thread takes memory by advancing the heap's top, for a buffer or one large object, or its
 * buffer's top, for one object. The object enters the trace once its header says what it is. */
#ifndef TRACES_RECORDER_JAVA_BIRTHS_H
#define TRACES_RECORDER_JAVA_BIRTHS_H

#include "traces/recorder/java/objects.h"

/* One for each thread. */
struct nursery {
    Addr top;
    Addr sampled_top;     /* when the thread's frames were last sampled */
    struct range unnamed; /* taken, but not yet in the trace */
    bool may_be_buffer;
    bool over_filler; /* the header there is still that of the filler from the start of recording */
    bool missed_store;   /* the program stored to `unnamed` before its header was written */
    uint32_t newest;     /* the object being initialised, or 0 */
    bool has_links;      /* it does, so a zero stored to it may be erasing one */
    Long unzeroed_bytes; /* of it, with the header as slack for a memset that overlaps itself */
};

void take_from_heap(struct nursery *nursery, struct range taken);
void move_buffer_top(struct nursery *nursery, Addr top);

/* Adds the object that the thread last took memory for. Returns 0 if that cannot be done yet. */
uint32_t name_newest(struct nursery *nursery);

/* For a store to the heap where there is no object yet. */
void note_early_store(struct nursery *nursery, struct range stored, const void *data);

/* Whether a store to the newest object writes its header or zeroes it. If so it is discounted. */
bool discount_initialisation(struct nursery *nursery, SizeT offset, SizeT bytes, const void *data);

#endif
