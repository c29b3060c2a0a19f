/* Reads the tables in which HotSpot describes its own data structures for debuggers. The Java tool
 * and the agent both include this, so it may not depend on libc. */
#ifndef TRACES_RECORDER_VM_STRUCTS_H
#define TRACES_RECORDER_VM_STRUCTS_H

#include <stdbool.h>
#include <stdint.h>

#define FIELD(type, base, offset) (*(type *)((uintptr_t)(base) + (offset)))
#define NO_VM_FIELD UINTPTR_MAX

struct vm_field { /* an entry of gHotSpotVMStructs */
    const char *type;
    const char *name;
    const char *declared_as;
    int32_t is_static;
    uintptr_t offset;
    uintptr_t address;
};

struct vm_type { /* an entry of gHotSpotVMTypes */
    const char *name;
    const char *superclass;
    int32_t traits[3];
    uint64_t bytes;
};

static inline bool same_text(const char *left, const char *right)
{
    while (*left && *left == *right)
        left++, right++;
    return *left == *right;
}

/* The offset of a field, the address of a static one, or NO_VM_FIELD. */
static inline uintptr_t find_vm_field(const struct vm_field *field, const char *type,
                                      const char *name)
{
    for (; field->type; field++)
        if (same_text(field->type, type) && same_text(field->name, name))
            return field->is_static ? field->address : field->offset;
    return NO_VM_FIELD;
}

#endif
