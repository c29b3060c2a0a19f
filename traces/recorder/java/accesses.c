#include "traces/recorder/java/accesses.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/java/survivors.h"
#include "traces/recorder/mutator.h"

struct nursery *running_nursery;
SizeT late_survivor_bytes;

static uint32_t find_unnamed(Addr address)
{
    if (running_nursery && in_range(running_nursery->unnamed, address))
        return name_newest(running_nursery);
    if (running_nursery && !mutator.counts) /* the VM's housekeeping visits dead objects too */
        return 0;
    nominate_survivor(address);
    late_survivor_bytes += adopt_survivors();
    return *owner_of(address);
}

ALWAYS_INLINE uint32_t object_at(Addr address)
{
    uint32_t number = *owner_of(address);
    return LIKELY(number) ? number : find_unnamed(address);
}

uint32_t find_object(Addr address)
{
    return in_heap(address) ? object_at(address) : 0;
}

ALWAYS_INLINE bool read_heap(Addr address, SizeT bytes)
{
    uint32_t number = mutator.counts ? object_at(address) : 0;
    if (!number)
        return false;
    const struct object *object = &objects[number];
    SizeT offset = address - object->start;
    EMIT(EVENT_LOAD, .object = number, .offset = offset,
         .bytes = SMALLER(bytes, object->bytes - offset));
    if (number == running_nursery->newest) /* the program has it, so it is initialised */
        running_nursery->newest = 0;
    return true;
}

ALWAYS_INLINE void write_data(uint32_t number, SizeT start, SizeT end)
{
    if (start < end)
        EMIT(EVENT_STORE, .object = number, .offset = start, .bytes = end - start);
}

static void write_fields(uint32_t number, SizeT start, SizeT end, const void *data)
{
    const struct shape *shape = objects[number].shape;
    SizeT unwritten = start;
    for (SizeT offset = VG_ROUNDUP(start, REFERENCE_BYTES);
         offset + REFERENCE_BYTES <= references_end(shape, end) && offset + REFERENCE_BYTES <= end;
         offset += REFERENCE_BYTES) {
        if (!holds_reference(shape, offset))
            continue;
        uint32_t target = find_object(decode_pointer(FIELD(uint32_t, data, offset - start)));
        write_data(number, unwritten, offset);
        EMIT(EVENT_LINK, .object = number, .offset = offset, .target = target);
        unwritten = offset + REFERENCE_BYTES;
        running_nursery->has_links |= target && number == running_nursery->newest;
    }
    write_data(number, unwritten, end);
}

static bool write_heap(Addr address, SizeT bytes, const void *data)
{
    uint32_t number = object_at(address);
    if (!number) {
        note_early_store(running_nursery, (struct range){address, bytes}, data);
        return false;
    }
    SizeT offset = address - objects[number].start;
    if (!mutator.counts && offset < HEADER_BYTES) /* as when it retires a dead object's lock */
        return false;
    bytes = SMALLER(bytes, objects[number].bytes - offset);
    if (number == running_nursery->newest &&
        discount_initialisation(running_nursery, offset, bytes, data))
        return false;
    write_fields(number, offset, offset + bytes, data);
    return true;
}

/* No collection can come between two allocations, so one use there says all. */
void use_reference(Addr value)
{
    uint32_t number = *owner_of(value);
    struct object *object = &objects[number];
    if (object->start == value && object->used_at != emitter.clock) {
        object->used_at = emitter.clock;
        EMIT(EVENT_USE, .object = number);
    }
}

static void move_top(const struct access *access)
{
    count_progress(access->progress);
    if (access->address == vm.heap_top)
        take_from_heap(running_nursery,
                       (struct range){access->data[1], access->data[0] - access->data[1]});
    else
        move_buffer_top(running_nursery, access->data[0]);
}

SizeT translate_accesses(const struct access *access, const struct access *end)
{
    SizeT traced = 0;
    for (; access < end; access++) {
        Addr address = access->address;
        union access_tag tag = access->tag;
        if (tag.kind == ACCESS_LOAD)
            traced += read_heap(address, tag.bytes);
        else if (tag.kind == ACCESS_RELOAD)
            use_reference(address);
        else if (in_heap(address))
            traced += write_heap(address, tag.bytes,
                                 tag.kind == ACCESS_STORE ? access->data : (void *)address);
        else if (tag.kind == ACCESS_STORE)
            move_top(access);
    }
    return traced;
}

void runtime_read(Addr address, SizeT bytes)
{
    if (running_nursery && in_heap(address))
        read_heap(address, bytes);
}

void runtime_write(Addr address, SizeT bytes)
{
    if (running_nursery && in_heap(address))
        write_heap(address, bytes, (const void *)address);
}
