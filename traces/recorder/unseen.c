#include "traces/recorder/unseen.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"

static SizeT most_static_bytes;
static SizeT most_mapped_bytes;

/* The part of each .bss that lies past its file's mapping, and so looks like mapped memory. */
static SizeT anonymous_static_bytes(void)
{
    SizeT bytes = 0;
    for (const DebugInfo *file = VG_(next_DebugInfo)(NULL); file;
         file = VG_(next_DebugInfo)(file)) {
        Addr start = VG_(DebugInfo_get_bss_avma)(file);
        if (VG_(am_is_valid_for_client)(start, 1, VKI_PROT_WRITE))
            bytes += VG_PGROUNDUP(start + VG_(DebugInfo_get_bss_size)(file)) - VG_PGROUNDUP(start);
    }
    return bytes;
}

void sample_unseen_memory(void)
{
    Long static_bytes = (Long)anonymous_static_bytes();
    Long mapped_bytes = -static_bytes;
    for (const Addr *start = program_segments(); *start; start++) {
        const NSegment *segment = VG_(am_find_nsegment)(*start);
        Addr middle = segment->start + (segment->end - segment->start) / 2;
        if (!segment->hasW || in_heap(middle) || in_any_stack(middle))
            continue;
        Long bytes = (Long)(segment->end + 1 - segment->start);
        *(segment->kind == SkFileC ? &static_bytes : &mapped_bytes) += bytes;
    }
    most_static_bytes = LARGER((Long)most_static_bytes, static_bytes);
    most_mapped_bytes = LARGER((Long)most_mapped_bytes, mapped_bytes);
}

void emit_unseen_notes(void)
{
    sample_unseen_memory();
    emit_note("accesses_seen", mutator.accesses_traced);
    /* A block that faults has logged accesses that it has not counted. */
    emit_note("accesses_unseen", LARGER(mutator.accesses - (Long)mutator.accesses_traced, 0));
    emit_note("unseen_static_bytes", most_static_bytes);
    emit_note("unseen_stack_bytes", peak_stack_bytes());
    emit_note("unseen_mapped_bytes", most_mapped_bytes);
}
