/* The objects that the trace has named and the VM has not yet collected. Their records are reused,
 * so memory follows the size of the VM's heap, however much the program allocates. */
#ifndef TRACES_RECORDER_JAVA_OBJECTS_H
#define TRACES_RECORDER_JAVA_OBJECTS_H

#include "traces/recorder/java/shapes.h"
#include "traces/recorder/java/stacks.h"

struct object {
    Addr start;
    const struct shape *shape;
    uint64_t bytes : 40;
    uint64_t progress : 2; /* in the collection under way; see collections.c */
    uint64_t is_root : 1;
    uint64_t is_marked : 1;  /* by the search under way */
    uint64_t is_burden : 1;  /* it has been counted as part of a reference's burden */
    uint64_t is_dormant : 1; /* at the last survey, only references' referents held it */
    uint32_t number;         /* in the trace; 0 if the record is free */
    uint32_t used_at;        /* the clock at its last `use`; in a free record, the next free one */
};

/* Record 0 stands for null, and stays all zero. */
extern struct object *objects;
extern uint32_t object_records; /* in use or free */
extern uint32_t *owners;        /* for each 8 bytes of the heap: the index of a record */
extern ULong allocated_bytes;   /* the starting heap included */

void objects_open(void);

/* Emits the object's `new`. */
struct object *add_object(Addr start, SizeT bytes, stack_number stack);

void move_object(struct object *object, Addr destination);
void remove_object(struct object *object);

/* Visits each object that the trace has named. The visitor may remove it. */
void visit_objects(void (*visit)(struct object *object));

/* Likewise for those that were added or kept since the last call. */
void visit_young_objects(void (*visit)(struct object *object));
void keep_young_object(const struct object *object);

/* Visits the object's strong references to named objects, as they are in memory now. */
void visit_references(const struct object *holder,
                      void (*visit)(const struct object *holder, SizeT offset,
                                    struct object *target));

/* Passes `first` to `enter` and then, wherever that returns true, what the object strongly refers
 * to. `enter` must not return true twice for one object. Returns the bytes of those entered. */
SizeT search_from(struct object *first, bool (*enter)(struct object *object));

/* An `enter` that sets `is_marked`, and what undoes all such marks. */
bool mark(struct object *object);
void clear_marks(void);

/* For an address in the heap. */
ALWAYS_INLINE uint32_t *owner_of(Addr address)
{
    return &owners[(address - vm.heap.start) / OBJECT_ALIGNMENT];
}

/* The object that holds an address, which may be anything; record 0 if there is none. */
ALWAYS_INLINE struct object *object_at(Addr address)
{
    return objects + (in_range(vm.heap, address) ? *owner_of(address) : 0);
}

ALWAYS_INLINE struct object *target_at(const struct object *holder, SizeT offset)
{
    return object_at(decode_pointer(FIELD(uint32_t, holder->start, offset)));
}

#endif
