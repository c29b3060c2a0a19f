#include "traces/recorder/java/objects.h"

#include "traces/recorder/emit.h"

struct object *objects;
uint32_t *owners;

void objects_open(void)
{
    objects = reserve_table((vm.heap.bytes / ARRAY_HEADER_BYTES + 1) * sizeof *objects);
    owners = reserve_table(vm.heap.bytes / OBJECT_ALIGNMENT * sizeof *owners);
}

uint32_t add_object(Addr start, SizeT bytes)
{
    const struct shape *shape = shape_of(start);
    uint32_t number = emit_allocation(bytes, shape->site, shape->class_number, 0);
    objects[number] = (struct object){start, bytes, shape};
    for (uint32_t *owner = owner_of(start), *end = owner_of(start + bytes); owner < end; owner++)
        *owner = number;
    return number;
}

void visit_references(Addr start, void (*visit)(Addr holder, SizeT offset, Addr target))
{
    const struct shape *shape = shape_of(start);
    SizeT end = references_end(shape, object_bytes(start));
    for (SizeT offset = shape->header_bytes; offset < end; offset += REFERENCE_BYTES)
        if (holds_reference(shape, offset) && FIELD(uint32_t, start, offset))
            visit(start, offset, decode_pointer(FIELD(uint32_t, start, offset)));
}

static void link_if_named(Addr holder, SizeT offset, Addr target)
{
    if (in_range(vm.heap, target) && *owner_of(target))
        EMIT(EVENT_LINK, .object = *owner_of(holder), .offset = offset,
             .target = *owner_of(target));
}

void link_references(Addr start)
{
    visit_references(start, link_if_named);
}

void add_root(uint32_t number)
{
    static uint32_t slots;
    if (!objects[number].is_root)
        EMIT(EVENT_ROOT, .number = slots++, .target = number);
    objects[number].is_root = true;
}
