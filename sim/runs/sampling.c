#include "sim/runs/sampling.h"

#include "sim/tape/recent_words.h"

/* In a smaller cache, or one with fewer ways, a line that was used lately is too often gone. */
static bool keeps_recent_lines(struct geometry cache)
{
    return cache.ways >= 8 && (uint64_t)cache.sets * cache.ways >= 2 * RECENT_LINES;
}

/* A manager that reads the clock would collect at other moments. */
unsigned quickest_grain(const struct machine_spec *machine, const struct manager_type *type)
{
    static_assert(USUAL_GRAIN - SAMPLED_LINE_BYTES == 0);
    unsigned grain = grain_for(machine, type);
    bool may_sample = grain == USUAL_GRAIN && !reads_clocks(type) &&
                      keeps_recent_lines(machine->caches[0]) &&
                      (!machine->tlb.sets || keeps_recent_lines(machine->tlb));
    return may_sample ? SAMPLED_GRAIN : grain;
}
