#include "traces/recorder/java/survivors.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/java/references.h"

/* The VM has covered the free part of each thread's buffer with a filler, which is no object. */
static bool is_buffer_top(Addr address)
{
    UInt count;
    for (const Addr *thread = java_threads(&count); count--; thread++)
        if (FIELD(struct buffer_bounds, *thread, vm.buffer).top == address)
            return true;
    return false;
}

static void emit_link(const struct object *holder, SizeT offset, struct object *target)
{
    EMIT(EVENT_LINK, .object = holder->number, .offset = offset, .target = target->number);
}

static void emit_links(struct object *object)
{
    visit_references(object, emit_link);
    if (object->shape->strength != STRONG && target_at(object, REFERENT_OFFSET)->number)
        set_referent(object, target_at(object, REFERENT_OFFSET));
}

static void add_root(struct object *object)
{
    static uint32_t slots;
    if (!object->number || object->is_root)
        return;
    EMIT(EVENT_ROOT, .number = slots++, .target = object->number);
    object->is_root = true;
}

static void add_root_at(Addr address)
{
    add_root(object_at(address));
}

void adopt_starting_heap(void)
{
    for (unsigned index = 0; index < VM_SPACES; index++) {
        struct vm_space space = read_vm_space(&vm.spaces, index);
        for (Addr start = space.bottom; start < *space.top; start += object_bytes(start))
            if (index == OLD_SPACE || !is_buffer_top(start))
                add_object(start, object_bytes(start), BEFORE_BEGIN);
    }
    see_cleared_references(); /* so that none of these counts as a burden */
    visit_objects(emit_links);
    visit_class_roots(add_root_at);
}

static void mark_target(const struct object *holder, SizeT offset, struct object *target)
{
    (void)holder, (void)offset;
    target->is_marked = true;
}

static void mark_targets(struct object *object)
{
    visit_references(object, mark_target);
    if (object->shape->strength != STRONG && target_at(object, REFERENT_OFFSET)->number)
        target_at(object, REFERENT_OFFSET)->is_marked = true;
}

static void hold_if_unmarked(struct object *object)
{
    if (!object->is_marked)
        add_root(object);
}

static void hold_cycle(struct object *object)
{
    hold_if_unmarked(object);
    search_from(object, mark);
}

static void mark_if_root(struct object *object)
{
    if (object->is_root)
        search_from(object, mark);
}

/* Only soft and final references keep their referents through a collection. */
static void mark_kept_referent(struct object *object)
{
    if (object->shape->strength == SOFT || object->shape->strength == FINAL)
        search_from(target_at(object, REFERENT_OFFSET), mark);
}

/* A survivor that nothing in the heap points to is held from outside. So is some part of whatever
 * those do not reach. */
void hold_last_survivors(void)
{
    visit_class_roots(add_root_at);
    visit_objects(mark_targets);
    visit_objects(hold_if_unmarked);
    clear_marks();
    visit_objects(mark_if_root);
    visit_objects(mark_kept_referent);
    visit_objects(hold_cycle);
}
