#include "traces/recorder/java/objects.h"

#include "traces/recorder/emit.h"

struct object *objects;
uint32_t object_records = 1;
uint32_t *owners;
ULong allocated_bytes;

struct list {
    uint32_t *indexes;
    SizeT count;
};

static struct list young, unsearched;
static uint32_t first_free;
static bool (*search_enter)(struct object *object);

void objects_open(void)
{
    SizeT most = vm.heap.bytes / ARRAY_HEADER_BYTES + 1;
    objects = reserve_table(most * sizeof *objects);
    owners = reserve_table(vm.heap.bytes / OBJECT_ALIGNMENT * sizeof *owners);
    young.indexes = reserve_table(most * sizeof(uint32_t));
    unsearched.indexes = reserve_table(most * sizeof(uint32_t));
}

static void push(struct list *list, const struct object *object)
{
    list->indexes[list->count++] = object - objects;
}

static void occupy(const struct object *object)
{
    uint32_t index = object - objects;
    uint32_t *end = owner_of(object->start + object->bytes);
    for (uint32_t *owner = owner_of(object->start); owner < end; owner++)
        *owner = index;
}

/* A compaction may have moved another object over part of it. */
static void vacate(const struct object *object)
{
    uint32_t index = object - objects;
    uint32_t *end = owner_of(object->start + object->bytes);
    for (uint32_t *owner = owner_of(object->start); owner < end; owner++)
        *owner = *owner == index ? 0 : *owner;
}

struct object *add_object(Addr start, SizeT bytes, stack_number stack)
{
    const struct shape *shape = shape_of(start);
    struct object *object = objects + (first_free ? first_free : object_records++);
    first_free = object->used_at;
    uint32_t number = emit_allocation(bytes, site_of(stack, shape), shape->class_number, 0);
    *object = (struct object){start, shape, bytes, .number = number};
    allocated_bytes += bytes;
    occupy(object);
    push(&young, object);
    return object;
}

void move_object(struct object *object, Addr destination)
{
    vacate(object);
    object->start = destination;
    occupy(object);
}

void remove_object(struct object *object)
{
    vacate(object);
    *object = (struct object){.used_at = first_free};
    first_free = object - objects;
}

void visit_objects(void (*visit)(struct object *object))
{
    for (struct object *object = objects + 1; object < objects + object_records; object++)
        if (object->number)
            visit(object);
}

/* The last come first, so that their records are reused in the order of their addresses. */
void visit_young_objects(void (*visit)(struct object *object))
{
    struct list old = young;
    young = unsearched;
    for (SizeT index = old.count; index--;)
        visit(&objects[old.indexes[index]]);
    unsearched = (struct list){old.indexes};
}

void keep_young_object(const struct object *object)
{
    push(&young, object);
}

void visit_references(const struct object *holder,
                      void (*visit)(const struct object *holder, SizeT offset,
                                    struct object *target))
{
    const struct shape *shape = holder->shape;
    SizeT end = references_end(shape, holder->bytes);
    for (SizeT offset = shape->header_bytes; offset < end; offset += REFERENCE_BYTES)
        if (holds_reference(shape, offset) && target_at(holder, offset)->number)
            visit(holder, offset, target_at(holder, offset));
}

static void enter_target(const struct object *holder, SizeT offset, struct object *target)
{
    (void)holder, (void)offset;
    if (target->number && search_enter(target))
        push(&unsearched, target);
}

SizeT search_from(struct object *first, bool (*enter)(struct object *object))
{
    SizeT bytes = 0;
    search_enter = enter;
    for (enter_target(NULL, 0, first); unsearched.count;) {
        const struct object *object = &objects[unsearched.indexes[--unsearched.count]];
        bytes += object->bytes;
        visit_references(object, enter_target);
    }
    return bytes;
}

bool mark(struct object *object)
{
    bool is_new = !object->is_marked;
    object->is_marked = true;
    return is_new;
}

static void clear_mark(struct object *object)
{
    object->is_marked = false;
}

void clear_marks(void)
{
    visit_objects(clear_mark);
}
