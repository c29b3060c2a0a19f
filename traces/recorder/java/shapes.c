#include "traces/recorder/java/shapes.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/runtime.h"

#include <pub_tool_hashtable.h>

enum {
    /* A class's layout word: an instance's size and a flag, or an array's tag and element size. */
    SLOW_ALLOCATION_FLAG = 1,
    REFERENCE_ARRAY_TAG = 2,
    NAME_BYTES = 1000
};

struct reference_run { /* HotSpot's OopMapBlock */
    UInt offset;
    UInt count;
};

struct known_shape {
    VgHashNode node; /* keyed by the klass, and for a mirror the number of static references */
    struct shape *shape;
};

static Addr klass_of(Addr object)
{
    return vm.klass_base + ((Addr)FIELD(UInt, object, KLASS_OFFSET) << vm.klass_shift);
}

static enum strength strength_of(Addr klass)
{
    static const HChar *const ancestors[STRENGTHS] = {[SOFT] = "java.lang.ref.SoftReference",
                                                      [WEAK] = "java.lang.ref.WeakReference",
                                                      [FINAL] = "java.lang.ref.FinalReference",
                                                      [PHANTOM] = "java.lang.ref.PhantomReference"};
    HChar name[NAME_BYTES];
    for (; klass; klass = FIELD(Addr, klass, vm.super)) {
        copy_klass_name(klass, name, sizeof name);
        for (enum strength strength = SOFT; strength < STRENGTHS; strength++)
            if (same_text(name, ancestors[strength]))
                return strength;
    }
    return STRONG;
}

/* A mirror is an instance of the class of its own class's mirror. */
static bool is_mirror_klass(Addr klass)
{
    static Addr mirror_klass;
    if (!mirror_klass)
        mirror_klass = klass_of(*FIELD(Addr *, klass, vm.mirror));
    return klass == mirror_klass;
}

static SizeT instance_bytes(Addr klass)
{
    return FIELD(Int, klass, vm.layout) & ~SLOW_ALLOCATION_FLAG;
}

SizeT object_bytes(Addr object)
{
    Addr klass = klass_of(object);
    if (is_mirror_klass(klass))
        return (SizeT)FIELD(UInt, object, vm.mirror_words) * sizeof(Addr);
    if (is_instance_klass(klass))
        return instance_bytes(klass);
    SizeT elements = (SizeT)FIELD(UInt, object, LENGTH_OFFSET) << FIELD(UChar, klass, vm.layout);
    return VG_ROUNDUP(ARRAY_HEADER_BYTES + elements, OBJECT_ALIGNMENT);
}

bool is_unfinished_mirror(Addr object)
{
    return is_mirror_klass(klass_of(object)) && !FIELD(Addr, object, vm.mirror_klass);
}

static UInt static_references_in(Addr mirror)
{
    Addr klass = FIELD(Addr, mirror, vm.mirror_klass);
    return klass && is_instance_klass(klass) ? FIELD(UShort, klass, vm.static_references) : 0;
}

static void mark_references(struct shape *shape, struct reference_run run)
{
    for (UInt index = 0; index < run.count; index++)
        shape->is_reference[run.offset / REFERENCE_BYTES + index] = true;
}

/* The VM's own map, which follows the method tables, leaves every referent out. */
static void mark_fields(struct shape *shape, Addr klass, UInt statics)
{
    const struct reference_run *runs = (const void *)(klass + vm.instance_klass_bytes);
    runs += FIELD(Int, klass, vm.vtable_words) + FIELD(Int, klass, vm.itable_words);
    for (Int index = 0; index < FIELD(Int, klass, vm.map_words); index++)
        mark_references(shape, runs[index]);
    mark_references(shape, (struct reference_run){instance_bytes(klass), statics});
}

static void declare(struct shape *shape)
{
    struct object_class *class = VG_(malloc)("class", sizeof *class + shape->mapped_bytes);
    *class = (struct object_class){.zeroed = 1, .pointer_array = shape->pointer_array};
    for (UInt offset = 0; offset < shape->mapped_bytes; offset += REFERENCE_BYTES)
        if (holds_reference(shape, offset))
            class->pointer_offsets[class->pointer_count++] = offset;
    shape->class_number = emit_class(class);
    VG_(free)(class);
}

static struct shape *make_shape(Addr klass, UInt statics)
{
    bool is_instance = is_instance_klass(klass);
    SizeT mapped_bytes = is_instance ? instance_bytes(klass) + statics * REFERENCE_BYTES : 0;
    struct shape *shape = VG_(calloc)("shape", 1, sizeof *shape + mapped_bytes / REFERENCE_BYTES);
    bool is_reference_array = FIELD(UInt, klass, vm.layout) >> 30 == REFERENCE_ARRAY_TAG;
    shape->header_bytes = is_instance ? HEADER_BYTES : ARRAY_HEADER_BYTES;
    shape->pointer_array = is_reference_array ? ARRAY_HEADER_BYTES : NO_POINTER_ARRAY;
    shape->mapped_bytes = mapped_bytes;
    if (is_instance)
        mark_fields(shape, klass, statics);
    HChar name[NAME_BYTES];
    copy_klass_name(klass, name, sizeof name);
    shape->name = VG_(strdup)("class", name);
    shape->strength = strength_of(klass);
    declare(shape);
    return shape;
}

const struct shape *shape_of(Addr object)
{
    static VgHashTable *shapes;
    if (!shapes)
        shapes = VG_(HT_construct)("shapes");
    Addr klass = klass_of(object);
    UInt statics = is_mirror_klass(klass) ? static_references_in(object) : 0;
    UWord key = klass | (UWord)statics << 48;
    struct known_shape *known = VG_(HT_lookup)(shapes, key);
    if (!known) {
        known = VG_(malloc)("shape", sizeof *known);
        *known = (struct known_shape){{.key = key}, make_shape(klass, statics)};
        VG_(HT_add_node)(shapes, known);
    }
    return known->shape;
}
