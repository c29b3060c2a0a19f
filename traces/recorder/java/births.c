#include "traces/recorder/java/births.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"

/* The inlined allocation loads the top, adds, compares with the end, branches, and stores. */
enum { BUMP_INSTRUCTIONS = 5, BUMP_ACCESSES = 3 };

static uint32_t name(struct nursery *nursery)
{
    struct range taken = nursery->unnamed;
    emit_work();
    uint32_t number = add_object(taken.start, taken.bytes);
    if (nursery->missed_store)
        link_references(taken.start);
    *nursery = (struct nursery){.top = nursery->top,
                                .sampled_top = nursery->sampled_top,
                                .newest = number,
                                .has_links = nursery->missed_store,
                                .unzeroed_bytes = (Long)taken.bytes};
    return number;
}

static bool has_header(const struct nursery *nursery)
{
    return object_bytes(nursery->unnamed.start) == nursery->unnamed.bytes;
}

uint32_t name_newest(struct nursery *nursery)
{
    if (nursery->over_filler || !has_header(nursery) ||
        is_unfinished_mirror(nursery->unnamed.start))
        return 0;
    return name(nursery);
}

static bool is_zero(const UChar *data, SizeT bytes)
{
    UChar bits = 0;
    for (SizeT index = 0; index < bytes; index++)
        bits |= data[index];
    return !bits;
}

void note_early_store(struct nursery *nursery, struct range stored, const void *data)
{
    nursery->missed_store |= in_range(nursery->unnamed, stored.start) &&
                             stored.start + stored.bytes > nursery->unnamed.start + HEADER_BYTES &&
                             !is_zero(data, stored.bytes);
    if (in_range(stored, nursery->unnamed.start + KLASS_OFFSET))
        nursery->over_filler = false;
}

static void take(struct nursery *nursery, struct range taken)
{
    if (nursery->unnamed.bytes && !has_header(nursery))
        abandon("the VM took %lu bytes at %#lx for an object of another size",
                nursery->unnamed.bytes, nursery->unnamed.start);
    if (nursery->unnamed.bytes)
        name(nursery);
    nursery->unnamed = taken;
}

void take_from_heap(struct nursery *nursery, struct range taken)
{
    take(nursery, taken);
    nursery->may_be_buffer = true;
}

void move_buffer_top(struct nursery *nursery, Addr top)
{
    if (nursery->may_be_buffer && in_range(nursery->unnamed, top - 1)) {
        nursery->unnamed.bytes = top - nursery->unnamed.start;
        nursery->may_be_buffer = false;
    } else if (nursery->top && top > nursery->top && in_heap(top)) {
        take(nursery, (struct range){nursery->top, top - nursery->top});
        mutator.instructions -= BUMP_INSTRUCTIONS;
        mutator.accesses -= BUMP_ACCESSES;
    }
    nursery->top = in_heap(top) ? top : 0;
}

bool discount_initialisation(struct nursery *nursery, SizeT offset, SizeT bytes, const void *data)
{
    const struct shape *shape = objects[nursery->newest].shape;
    bool in_header = offset + bytes <= shape->header_bytes;
    if (!in_header) {
        bool may_erase = nursery->has_links && offset < references_end(shape, offset + 1);
        if (may_erase || nursery->unzeroed_bytes <= 0 || !is_zero(data, bytes))
            return false;
        nursery->unzeroed_bytes -= (Long)bytes;
    }
    mutator.instructions--;
    mutator.accesses--;
    return true;
}
