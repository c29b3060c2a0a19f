/* What the VM's classes say of an object: its size, its name, and which words are references.
 * The referent of a java.lang.ref.Reference is not among those words. */
#ifndef TRACES_RECORDER_JAVA_SHAPES_H
#define TRACES_RECORDER_JAVA_SHAPES_H

#include "traces/event.h"
#include "traces/recorder/java/vm.h"

/* The fields of a java.lang.ref.Reference. */
enum { REFERENT_OFFSET = HEADER_BYTES, NEXT_REFERENCE_OFFSET = HEADER_BYTES + 2 * REFERENCE_BYTES };

struct shape {
    const HChar *name;
    enum strength strength; /* of its referent; STRONG if it has none */
    uint32_t class_number;
    uint32_t header_bytes;
    uint32_t pointer_array;
    uint32_t mapped_bytes;
    bool is_reference[]; /* for each 4 bytes below mapped_bytes */
};

/* The object's header must have been written. */
SizeT object_bytes(Addr object);

/* Whether the object is a class's mirror whose static fields cannot be told yet. */
bool is_unfinished_mirror(Addr object);

/* Declares the class to the trace, the first time. */
const struct shape *shape_of(Addr object);

ALWAYS_INLINE bool holds_reference(const struct shape *shape, SizeT offset)
{
    return offset < shape->mapped_bytes ? shape->is_reference[offset / REFERENCE_BYTES]
                                        : offset >= shape->pointer_array;
}

/* No reference lies at or past this offset. */
ALWAYS_INLINE SizeT references_end(const struct shape *shape, SizeT bytes)
{
    return shape->pointer_array == NO_POINTER_ARRAY ? shape->mapped_bytes : bytes;
}

#endif
