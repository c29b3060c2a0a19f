/* The Java objects that the trace has named. Nothing moves or dies in the recorded VM, so an
 * address is an identity. */
#ifndef TRACES_RECORDER_JAVA_OBJECTS_H
#define TRACES_RECORDER_JAVA_OBJECTS_H

#include "traces/recorder/java/shapes.h"

struct object {
    Addr start;
    SizeT bytes;
    const struct shape *shape;
    uint32_t used_at; /* the clock at its last `use` */
    bool is_root;
};

extern struct object *objects; /* by number */
extern uint32_t *owners;       /* for each 8 bytes of the heap: an object's number, or 0 */

void objects_open(void);

/* Emits the object's `new`, and returns its number. */
uint32_t add_object(Addr start, SizeT bytes);

/* Visits the object's references as they are in memory now, apart from nulls. */
void visit_references(Addr start, void (*visit)(Addr holder, SizeT offset, Addr target));

/* Emits a link for each of its references to an object that the trace has named. */
void link_references(Addr start);

void add_root(uint32_t number);

/* For an address in the heap. */
ALWAYS_INLINE uint32_t *owner_of(Addr address)
{
    return &owners[(address - vm.heap.start) / OBJECT_ALIGNMENT];
}

#endif
