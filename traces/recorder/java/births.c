#include "traces/recorder/java/births.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"

/* The inlined allocation loads the top, adds, compares with the end, branches, and stores. */
enum { BUMP_INSTRUCTIONS = 5, BUMP_ACCESSES = 3 };

static bool is_whole(struct buffer_bounds buffer)
{
    return in_heap(buffer.start) && in_heap(buffer.top);
}

void resume_nursery(struct nursery *nursery, struct buffer_bounds buffer)
{
    nursery->buffer = buffer;
    nursery->taken_to = is_whole(buffer) ? buffer.top : 0;
    if (!nursery->taken_to)
        nursery->newest = NULL;
}

static void take(struct nursery *nursery, struct range taken, stack_number stack)
{
    if (nursery->unnamed.bytes)
        abandon("the VM took %lu bytes at %#lx, and made no object of them", nursery->unnamed.bytes,
                nursery->unnamed.start);
    nursery->unnamed = taken;
    nursery->stack = stack;
    nursery->has_class = false;
}

/* The VM clears both bounds before it sets either for a new buffer, whose first object is taken. */
void move_buffer(struct nursery *nursery, SizeT offset, const struct access *store)
{
    VG_(memcpy)((UChar *)&nursery->buffer + offset, store->data,
                SMALLER(store->tag.bytes, sizeof nursery->buffer - offset));
    Addr from = nursery->taken_to ? nursery->taken_to : nursery->buffer.start;
    nursery->taken_to = is_whole(nursery->buffer) ? nursery->buffer.top : 0;
    if (nursery->taken_to <= from)
        return;
    take(nursery, (struct range){from, nursery->taken_to - from},
         in_generated_code(store->tag.instruction) ? store->data[STACK_WORD] : UNKNOWN_STACK);
    count_progress(store->progress);
    mutator.instructions -= BUMP_INSTRUCTIONS;
    mutator.accesses -= BUMP_ACCESSES;
}

static bool is_zero(const UChar *data, SizeT bytes)
{
    UChar bits = 0;
    for (SizeT index = 0; index < bytes; index++)
        bits |= data[index];
    return !bits;
}

static void discount(void)
{
    mutator.instructions -= mutator.counts;
    mutator.accesses -= mutator.counts;
}

/* The VM's own code ends each allocation with a plain header and then the class. It does the same
 * for the filler that it puts at the top of a buffer that it gives up. */
static void watch_for_large_object(struct nursery *nursery, const struct access *store)
{
    Addr start = store->address - KLASS_OFFSET;
    if (store->tag.bytes == sizeof(Addr) && (store->data[0] & LOCK_MASK) == UNLOCKED)
        nursery->last_header = store->address;
    else if (store->tag.bytes == sizeof(UInt) && start == nursery->last_header &&
             start != nursery->buffer.top)
        take(nursery, (struct range){start, object_bytes(start)}, UNKNOWN_STACK);
}

enum birth follow_unnamed_store(struct nursery *nursery, const struct access *store)
{
    struct range stored = {store->address, store->tag.bytes};
    if (!in_range(nursery->unnamed, stored.start))
        watch_for_large_object(nursery, store);
    struct range taken = nursery->unnamed;
    bool stores_zero = is_zero((const UChar *)store->data, SMALLER(stored.bytes, 32));
    if (!in_range(taken, stored.start) || stores_zero) {
        if (stores_zero)
            discount();
        return NO_OBJECT;
    }
    if (in_range(stored, taken.start + KLASS_OFFSET)) {
        nursery->has_class = true;
        if (stored.bytes == sizeof(UInt) && mutator.counts &&
            !in_generated_code(store->tag.instruction))
            nursery->stack = store->data[STACK_WORD];
    }
    if (!nursery->has_class || is_unfinished_mirror(taken.start))
        return EARLY_FIELD;
    emit_work();
    nursery->newest = add_object(taken.start, taken.bytes, nursery->stack);
    nursery->unnamed.bytes = nursery->last_header = 0;
    nursery->has_links = false;
    nursery->unzeroed_bytes = (Long)taken.bytes;
    return BORN;
}

bool discount_initialisation(struct nursery *nursery, SizeT offset, SizeT bytes, const void *data)
{
    const struct shape *shape = nursery->newest->shape;
    bool in_header = offset + bytes <= shape->header_bytes;
    if (!in_header) {
        bool may_erase = nursery->has_links && offset < references_end(shape, offset + 1);
        if (may_erase || nursery->unzeroed_bytes <= 0 || !is_zero(data, bytes))
            return false;
        nursery->unzeroed_bytes -= (Long)bytes;
    }
    discount();
    return true;
}
