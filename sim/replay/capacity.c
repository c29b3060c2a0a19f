#include "sim/replay/capacity.h"

#include "support/fail.h"

enum { SPARE_CAPACITY = 8 << 20, BYTES_AROUND_OBJECT = 32 };

uint64_t choose_capacity(const struct tape *tape, const struct run_options *options)
{
    const struct tape_summary *summary = tape->summary;
    const struct placement *held = &summary->placements.by_oracle[run_oracle(options)];
    uint64_t around = summary->slots * BYTES_AROUND_OBJECT + summary->alignment_bytes;
    uint64_t before_begin = held->peak_before_begin ? held->peak_before_begin + around : 0;
    uint64_t all =
        2 * (summary->padded_bytes + (uint64_t)summary->totals.objects * BYTES_AROUND_OBJECT);
    uint64_t needed = MAX(held->peak_bytes + around, before_begin);
    if (options->type->class->kind == ALLOCATOR) /* small objects take more than their size */
        needed += 4 * MIN(chosen_delay(options->type), all);
    uint64_t wanted = 16 * needed; /* for an allocator's worst fragmentation */
    if (options->type->class->kind == COLLECTOR) {
        needed = MAX(options->heap_bytes, before_begin);
        wanted = MAX(options->heap_bytes, 8 * before_begin);
    } else if (options->oracle == ORACLE_PROGRAM) {
        wanted += (uint64_t)summary->totals.objects * BYTES_AROUND_OBJECT; /* leaks have no slots */
    }
    wanted = MIN(wanted, all) + SPARE_CAPACITY;
    if (summary->totals.pointer_bytes == 8)
        return wanted;
    if (MIN(needed, all) <= MOST_NARROW_CAPACITY)
        return MIN(wanted, MOST_NARROW_CAPACITY);
    if (options->type->class->kind == ALLOCATOR)
        fail("%s: with 4-byte pointers the limit for an allocator's heap is %lu GB", tape->name,
             MOST_NARROW_CAPACITY >> 30);
    return wanted;
}
