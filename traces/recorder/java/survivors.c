#include "traces/recorder/java/survivors.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/java/objects.h"

#define QUEUED UINT32_MAX /* in place of an owner */

static struct range old_heap;
static UChar *starts; /* a bit for each 8 bytes */
static Addr *queue;
static SizeT queued;

static SizeT grain_of(Addr address)
{
    return (address - old_heap.start) / OBJECT_ALIGNMENT;
}

/* The VM has covered the free part of each thread's buffer with a filler, which is no object. */
static bool is_buffer_top(Addr address)
{
    Addr list = FIELD(Addr, vm.thread_list, 0);
    for (UInt index = 0; index < FIELD(UInt, list, vm.list_length); index++)
        if (FIELD(Addr, FIELD(Addr *, list, vm.list_threads)[index], vm.buffer_top) == address)
            return true;
    return false;
}

void survey_heap(void)
{
    old_heap = (struct range){vm.heap.start, FIELD(Addr, vm.heap_top, 0) - vm.heap.start};
    starts = reserve_table(old_heap.bytes / OBJECT_ALIGNMENT / 8 + 1);
    queue = reserve_table(old_heap.bytes);
    for (Addr object = old_heap.start; in_range(old_heap, object);) {
        SizeT bytes = object_bytes(object);
        if (!bytes)
            abandon("the Java heap has no object at %#lx, where one should start", object);
        if (!is_buffer_top(object))
            starts[grain_of(object) / 8] |= 1 << grain_of(object) % 8;
        object += bytes;
    }
}

void nominate_survivor(Addr address)
{
    if (!in_range(old_heap, address) || *owner_of(address))
        return;
    SizeT grain = grain_of(address);
    while (grain && !(starts[grain / 8] >> grain % 8 & 1))
        grain = starts[grain / 8] ? grain - 1 : LARGER(VG_ROUNDDN(grain, 8), 1) - 1;
    Addr start = old_heap.start + grain * OBJECT_ALIGNMENT;
    if (address - start < object_bytes(start) && !*owner_of(start)) {
        *owner_of(start) = QUEUED;
        queue[queued++] = start;
    }
}

static void nominate_target(Addr holder, SizeT offset, Addr target)
{
    (void)holder, (void)offset;
    nominate_survivor(target);
}

static Int compare_addresses(const void *left, const void *right)
{
    return (*(const Addr *)left > *(const Addr *)right) -
           (*(const Addr *)left < *(const Addr *)right);
}

SizeT adopt_survivors(void)
{
    for (SizeT index = 0; index < queued; index++)
        visit_references(queue[index], nominate_target);
    VG_(ssort)(queue, queued, sizeof *queue, compare_addresses);
    SizeT bytes = 0;
    for (SizeT index = 0; index < queued; index++)
        bytes += objects[add_object(queue[index], object_bytes(queue[index]))].bytes;
    for (SizeT index = 0; index < queued; index++)
        link_references(queue[index]);
    queued = 0;
    return bytes;
}
