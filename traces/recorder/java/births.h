/* Sees the VM allocate, and tells its initialising stores from the program's.
 *
 * A thread takes memory for an object by advancing its buffer's top, or else straight from a space.
 * That memory holds what dead objects left, so the object enters the trace only when its class is
 * stored. */
#ifndef TRACES_RECORDER_JAVA_BIRTHS_H
#define TRACES_RECORDER_JAVA_BIRTHS_H

#include "traces/recorder/java/objects.h"

/* The word of a record's `data` in which an allocating store has its stack_number. */
enum { STACK_WORD = 4 };

/* One for each thread. */
struct nursery {
    struct buffer_bounds buffer;
    Addr taken_to;         /* in the buffer; 0 while the thread is between two */
    struct range unnamed;  /* taken, but not yet in the trace */
    stack_number stack;    /* that took it */
    bool has_class;        /* it does, but is a mirror that the VM has yet to fill in */
    Addr last_header;      /* where the thread last stored a plain header outside its buffer */
    struct object *newest; /* the object being initialised, or null */
    bool has_links;        /* it does, so a zero stored to it may be erasing one */
    Long unzeroed_bytes;   /* of it, with the header as slack for a memset that overlaps itself */
};

/* For a thread that is about to run. A collection may have taken its buffer away. */
void resume_nursery(struct nursery *nursery, struct buffer_bounds buffer);

/* For a store at this offset in the thread's buffer_bounds. */
void move_buffer(struct nursery *nursery, SizeT offset, const struct access *store);

enum birth { NO_OBJECT, EARLY_FIELD, BORN };

/* For a store to the heap where there is no object. An EARLY_FIELD must be stored again once its
 * object is BORN, as `newest`. */
enum birth follow_unnamed_store(struct nursery *nursery, const struct access *store);

/* Whether a store to the newest object writes its header or zeroes it. If so it is discounted. */
bool discount_initialisation(struct nursery *nursery, SizeT offset, SizeT bytes, const void *data);

#endif
