/* Where HotSpot keeps what the recorder reads. The same fields serve OpenJDK 17 and 25. */
#ifndef TRACES_RECORDER_JAVA_VM_H
#define TRACES_RECORDER_JAVA_VM_H

#include "traces/recorder/runtime.h"
#include "traces/recorder/vm_structs.h"

/* The default layout, with compressed references and class pointers. */
enum {
    KLASS_OFFSET = 8,
    HEADER_BYTES = 12,
    LENGTH_OFFSET = 12,
    ARRAY_HEADER_BYTES = 16,
    REFERENCE_BYTES = 4,
    OBJECT_ALIGNMENT = 8
};

struct vm {
    struct range heap;
    struct range interpreter; /* its code */
    Addr heap_top;            /* the variable that a thread advances to take memory from the heap */
    Addr reference_base, klass_base;
    UInt reference_shift, klass_shift;
    Addr thread_list, first_loader; /* variables */
    SizeT instance_klass_bytes;
    /* Offsets of fields */
    SizeT layout, name, super, mirror, next_klass, vtable_words;
    SizeT itable_words, map_words, static_references, constants, cache, resolved_references;
    SizeT symbol_length, symbol_body, loader_klasses, next_loader;
    SizeT mirror_klass, mirror_words;
    SizeT list_length, list_threads, os_thread, thread_id, buffer_top;
};

extern struct vm vm;

void describe_vm(const struct vm_field *fields, const struct vm_type *types);

/* The variable that holds the top of the calling thread's allocation buffer; 0 if it has none. */
Addr find_buffer_top(void);

/* Visits the mirror and the resolved constants of each loaded class. */
void visit_class_roots(void (*visit)(Addr object));

ALWAYS_INLINE Addr decode_pointer(uint32_t reference)
{
    return reference ? vm.reference_base + ((Addr)reference << vm.reference_shift) : 0;
}

ALWAYS_INLINE bool is_instance_klass(Addr klass)
{
    return FIELD(Int, klass, vm.layout) > 0;
}

#endif
