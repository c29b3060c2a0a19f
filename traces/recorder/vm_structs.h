/* Reads the tables in which HotSpot describes its own data structures for debuggers. The Java tool
 * and the agent both include this, so it may not depend on libc. */
#ifndef TRACES_RECORDER_VM_STRUCTS_H
#define TRACES_RECORDER_VM_STRUCTS_H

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

/* The same for a field that older versions have under another name or type. */
static inline uintptr_t find_moved_vm_field(const struct vm_field *fields, const char *type,
                                            const char *name, const char *old_type,
                                            const char *old_name)
{
    uintptr_t found = find_vm_field(fields, old_type, old_name);
    return found != NO_VM_FIELD ? found : find_vm_field(fields, type, name);
}

/* 0 if there is no such type. */
static inline uint64_t vm_type_bytes(const struct vm_type *type, const char *name)
{
    while (type->name && !same_text(type->name, name))
        type++;
    return type->name ? type->bytes : 0;
}

/* The variable that holds a flag's value, or null. */
static inline void *find_vm_flag(const struct vm_field *fields, const struct vm_type *types,
                                 const char *name)
{
    uintptr_t name_offset = find_vm_field(fields, "JVMFlag", "_name");
    /* NOLINTNEXTLINE(*FixedAddressDereference): every supported VM has this field */
    uintptr_t flag = FIELD(uintptr_t, find_vm_field(fields, "JVMFlag", "flags"), 0);
    uint64_t stride = vm_type_bytes(types, "JVMFlag");
    for (; FIELD(const char *, flag, name_offset); flag += stride)
        if (same_text(FIELD(const char *, flag, name_offset), name))
            return FIELD(void *, flag, find_vm_field(fields, "JVMFlag", "_addr"));
    return 0;
}

/* A space of the Serial collector. Objects lie from `bottom` to `top`. */
struct vm_space {
    uintptr_t bottom, end;
    uintptr_t *top;
};

enum { OLD_SPACE, EDEN_SPACE, FROM_SPACE, VM_SPACES };

/* Where Serial keeps its spaces. */
struct vm_spaces {
    uintptr_t variables[VM_SPACES]; /* each points to a space */
    uintptr_t bottom, end, top;     /* offsets in a space */
};

/* The VM must be using Serial. */
static inline struct vm_spaces find_vm_spaces(const struct vm_field *fields)
{
    uintptr_t heap = FIELD(uintptr_t, find_vm_field(fields, "Universe", "_collectedHeap"), 0);
    const char *type = "SerialHeap", *old_type = "GenCollectedHeap", *space = "ContiguousSpace";
    uintptr_t young = FIELD(
        uintptr_t, heap, find_moved_vm_field(fields, type, "_young_gen", old_type, "_young_gen"));
    uintptr_t old =
        FIELD(uintptr_t, heap, find_moved_vm_field(fields, type, "_old_gen", old_type, "_old_gen"));
    return (struct vm_spaces){{old + find_vm_field(fields, "TenuredGeneration", "_the_space"),
                               young + find_vm_field(fields, "DefNewGeneration", "_eden_space"),
                               young + find_vm_field(fields, "DefNewGeneration", "_from_space")},
                              find_moved_vm_field(fields, space, "_bottom", "Space", "_bottom"),
                              find_moved_vm_field(fields, space, "_end", "Space", "_end"),
                              find_vm_field(fields, space, "_top")};
}

static inline struct vm_space read_vm_space(const struct vm_spaces *spaces, unsigned index)
{
    uintptr_t space = FIELD(uintptr_t, spaces->variables[index], 0);
    return (struct vm_space){FIELD(uintptr_t, space, spaces->bottom),
                             FIELD(uintptr_t, space, spaces->end),
                             &FIELD(uintptr_t, space, spaces->top)};
}

#endif
