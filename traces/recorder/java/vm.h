/* Where HotSpot keeps what the recorder reads. The same fields serve OpenJDK 17, 21 and 25. */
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

/* The low bits of an object's first word. */
enum { LOCK_MASK = 3, UNLOCKED = 1, MARKED = 3 };

/* A thread's allocation buffer starts with these. */
struct buffer_bounds {
    Addr start, top;
};

struct vm {
    Int version;
    struct range heap;
    struct range interpreter; /* its code */
    struct range cards;
    struct vm_spaces spaces;
    Addr reference_base, klass_base;
    UInt reference_shift, klass_shift;
    Addr thread_list, first_loader, is_collecting; /* variables */
    SizeT instance_klass_bytes;
    /* Offsets of fields */
    SizeT layout, name, super, mirror, next_klass, vtable_words;
    SizeT itable_words, map_words, static_references, constants, cache, resolved_references;
    SizeT symbol_length, symbol_body, loader_klasses, next_loader;
    SizeT mirror_klass, mirror_words;
    SizeT list_length, list_threads, os_thread, thread_id, thread_object, thread_state, buffer;
    SizeT anchor, wrapper_anchor; /* in a thread, and in the record of a call from the VM */
    SizeT last_stack_pointer, last_frame_pointer, last_instruction; /* in an anchor */
    Addr call_stub_return;
};

extern struct vm vm;

void describe_vm(const struct vm_field *fields, const struct vm_type *types);

/* The offset of a field, or the address of a static one. Recording ends if the VM lacks it. */
Addr vm_field(const HChar *type, const HChar *name);

/* Likewise, for the size of a type. */
SizeT vm_bytes(const HChar *type);

/* The VM's records of its Java threads. */
const Addr *java_threads(UInt *count);

/* That of the calling thread; 0 if it has none. */
Addr find_java_thread(void);

/* Visits the mirror and the resolved constants of each loaded class. */
void visit_class_roots(void (*visit)(Addr object));

/* Copies as much of a symbol as fits, with a terminator, and with dots for slashes. */
void copy_symbol(Addr symbol, HChar *text, SizeT room);

/* Likewise for a class's name, without the address that a hidden class has in it. */
void copy_klass_name(Addr klass, HChar *text, SizeT room);

/* Passes on a null, since a class or a thread may be only partly made. */
ALWAYS_INLINE Addr follow(Addr base, SizeT offset)
{
    return base ? FIELD(Addr, base, offset) : 0;
}

ALWAYS_INLINE Addr decode_pointer(uint32_t reference)
{
    return reference ? vm.reference_base + ((Addr)reference << vm.reference_shift) : 0;
}

ALWAYS_INLINE bool is_instance_klass(Addr klass)
{
    return FIELD(Int, klass, vm.layout) > 0;
}

#endif
