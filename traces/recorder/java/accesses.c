#include "traces/recorder/java/accesses.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/java/collections.h"
#include "traces/recorder/java/references.h"
#include "traces/recorder/mutator.h"

/* A card mark copies the address, shifts it, loads the table's address, and stores. */
enum { CARD_MARK_INSTRUCTIONS = 4 };

struct java_thread *running;

ALWAYS_INLINE void notice(struct object *object)
{
    if (UNLIKELY(object->is_dormant))
        revive(object);
}

ALWAYS_INLINE bool read_heap(Addr address, SizeT bytes)
{
    struct object *object = &objects[*owner_of(address)];
    if (!mutator.counts || !object->number)
        return false;
    SizeT offset = address - object->start;
    EMIT(EVENT_LOAD, .object = object->number, .offset = offset,
         .bytes = SMALLER(bytes, object->bytes - offset));
    notice(object);
    if (object == running->nursery.newest) /* the program has it, so it is initialised */
        running->nursery.newest = NULL;
    return true;
}

ALWAYS_INLINE void write_data(const struct object *object, SizeT start, SizeT end)
{
    if (start < end)
        EMIT(EVENT_STORE, .object = object->number, .offset = start, .bytes = end - start);
}

ALWAYS_INLINE struct object *stored_target(const void *data, SizeT offset)
{
    struct object *target = object_at(decode_pointer(FIELD(uint32_t, data, offset)));
    notice(target);
    return target;
}

static void write_fields(struct object *object, SizeT start, SizeT end, const void *data)
{
    const struct shape *shape = object->shape;
    SizeT unwritten = start;
    for (SizeT offset = VG_ROUNDUP(start, REFERENCE_BYTES);
         offset + REFERENCE_BYTES <= references_end(shape, end) && offset + REFERENCE_BYTES <= end;
         offset += REFERENCE_BYTES) {
        if (!holds_reference(shape, offset))
            continue;
        uint32_t target = stored_target(data, offset - start)->number;
        write_data(object, unwritten, offset);
        EMIT(EVENT_LINK, .object = object->number, .offset = offset, .target = target);
        unwritten = offset + REFERENCE_BYTES;
        running->nursery.has_links |= target && object == running->nursery.newest;
    }
    write_data(object, unwritten, end);
    if (UNLIKELY(shape->strength != STRONG) && start <= REFERENT_OFFSET &&
        end >= REFERENT_OFFSET + REFERENCE_BYTES)
        set_referent(object, stored_target(data, REFERENT_OFFSET - start));
}

static bool write_object(struct object *object, Addr address, SizeT bytes, const void *data)
{
    SizeT offset = address - object->start;
    if (!mutator.counts && offset < HEADER_BYTES) /* as when the VM retires a dead object's lock */
        return false;
    bytes = SMALLER(bytes, object->bytes - offset);
    if (object == running->nursery.newest &&
        discount_initialisation(&running->nursery, offset, bytes, data))
        return false;
    write_fields(object, offset, offset + bytes, data);
    return true;
}

static bool write_stored(struct object *object, const struct access *store)
{
    return write_object(object, store->address, store->tag.bytes,
                        store->tag.kind == ACCESS_STORE ? store->data : (void *)store->address);
}

static bool write_unnamed(const struct access *store)
{
    enum birth birth = follow_unnamed_store(&running->nursery, store);
    if (birth == NO_OBJECT)
        return false;
    if (!running->early_stores)
        running->early_stores = VG_(newXA)(VG_(malloc), "early", VG_(free), sizeof *store);
    XArray *early = running->early_stores;
    if (birth == EARLY_FIELD) {
        if (store->address == running->nursery.unnamed.start && store->tag.bytes == sizeof(Addr))
            mutator.instructions--, mutator.accesses--;
        else
            VG_(addToXA)(early, store);
        return false;
    }
    struct object *object = running->nursery.newest;
    Word count = VG_(sizeXA)(early);
    for (Word index = 0; index < count; index++)
        write_stored(object, VG_(indexXA)(early, index));
    if (count)
        VG_(dropTailXA)(early, count);
    return write_stored(object, store);
}

/* No collection of a replay's can come between two allocations, so one use there says all. */
void use_reference(Addr value)
{
    struct object *object = &objects[*owner_of(value)];
    if (object->start == value && object->used_at != emitter.clock) {
        object->used_at = emitter.clock;
        EMIT(EVENT_USE, .object = object->number);
    }
}

/* Follows a collection that is under way to its end, or the log's. Returns where it stopped. */
static const struct access *skip_collection(const struct access *access, const struct access *end)
{
    for (; access < end && collections.is_under_way; access++) {
        if (access->tag.kind != ACCESS_STORE)
            continue;
        if (access->address == vm.is_collecting && !(UChar)access->data[0])
            finish_collection(access->progress);
        else if (access->tag.bytes == sizeof(Addr) && in_heap(access->address))
            follow_collector(access->address, access->data[0]);
    }
    return access;
}

static bool starts_collection(const struct access *access)
{
    if (access->address != vm.is_collecting || !(UChar)access->data[0])
        return false;
    start_collection(access->progress);
    return true;
}

void follow_only_collections(const struct access *access, const struct access *end)
{
    while ((access = skip_collection(access, end)) < end)
        starts_collection(access++);
}

static void write_vm(const struct access *store)
{
    SizeT offset = store->address - (running->record + vm.buffer);
    if (offset < sizeof(struct buffer_bounds)) {
        move_buffer(&running->nursery, offset, store);
    } else if (mutator.counts && in_range(vm.cards, store->address)) {
        mutator.instructions -= CARD_MARK_INSTRUCTIONS;
        mutator.accesses--;
    }
}

SizeT translate_accesses(const struct access *access, const struct access *end)
{
    SizeT traced = 0;
    for (access = skip_collection(access, end); access < end; access++) {
        Addr address = access->address;
        union access_tag tag = access->tag;
        if (tag.kind == ACCESS_LOAD) {
            traced += read_heap(address, tag.bytes);
        } else if (tag.kind == ACCESS_RELOAD) {
            use_reference(address);
        } else if (!in_heap(address)) {
            if (starts_collection(access))
                access = skip_collection(access + 1, end) - 1;
            else if (tag.kind == ACCESS_STORE)
                write_vm(access);
        } else if (*owner_of(address)) {
            traced += write_stored(&objects[*owner_of(address)], access);
        } else if (running->record && tag.kind == ACCESS_STORE) {
            traced += write_unnamed(access);
        }
    }
    return traced;
}

void runtime_read(Addr address, SizeT bytes)
{
    if (running && in_heap(address))
        read_heap(address, bytes);
}

void runtime_write(Addr address, SizeT bytes)
{
    if (running && mutator.counts && object_at(address)->number)
        write_object(object_at(address), address, bytes, (const void *)address);
}
