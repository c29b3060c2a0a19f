#include "sim/machine/pace.h"

#include <glib.h>

/* The flat rates count as a sample with so many misses. */
enum { PRIOR_MISSES = 16 };

enum {
    L1_MISS_CYCLES = REFERENCE_L2_CYCLES - REFERENCE_L1_CYCLES,
    NEAR_MISS_CYCLES = REFERENCE_NEAR_CYCLES - REFERENCE_L2_CYCLES,
    FAR_MISS_CYCLES = REFERENCE_FAR_CYCLES - REFERENCE_L2_CYCLES
};

void pace_add_sample(struct pace *pace, const struct core_sample *sample)
{
    const double kept = 0.5;
    *pace = (struct pace){*sample,
                          kept * pace->l1_misses + (double)sample->l1_misses,
                          kept * pace->l1_stall + (double)sample->l1_stall,
                          kept * pace->l2_misses + (double)sample->l2_misses,
                          kept * pace->near_stall + (double)sample->near_stall,
                          kept * pace->far_stall + (double)sample->far_stall};
}

static struct miss_counts counts_between(const struct miss_counts *before,
                                         const struct miss_counts *after)
{
    struct miss_counts difference = *after;
    for (size_t index = 0; index < sizeof difference / sizeof(uint64_t); index++)
        ((uint64_t *)&difference)[index] -= ((const uint64_t *)before)[index];
    return difference;
}

/* Of the level that answers a miss in this one. */
static double next_latency(const struct machine_spec *spec, int level)
{
    bool is_last = level + 1 >= CACHE_LEVELS || !spec->caches[level + 1].sets;
    return is_last ? spec->memory_cycles : spec->cache_cycles[level + 1];
}

static double walk_cycles(const struct machine_spec *spec, const struct miss_counts *counts)
{
    return (double)counts->tlb * spec->tlb_miss_cycles +
           (double)counts->huge_tlb * spec->huge_tlb_miss_cycles;
}

/* A miss costs what the next level takes over this one; L1's own latency is in the CPI. */
static void add_flat_time(double cycles[], const struct machine_spec *spec, double instructions,
                          const struct miss_counts *counts)
{
    cycles[TIME_ISSUE] += instructions * spec->cpi;
    cycles[TIME_TLB] += walk_cycles(spec, counts) / spec->overlap;
    for (int level = 0; level < CACHE_LEVELS && spec->caches[level].sets; level++)
        cycles[TIME_CACHES] += (double)counts->caches[level] *
                               (next_latency(spec, level) - spec->cache_cycles[level]) /
                               spec->overlap;
}

/* Code that waits for its operands loses nothing by being issued more slowly than on the reference
 * core. So the waits shrink by their share of that difference. */
static void add_core_time(double cycles[], const struct machine_spec *spec,
                          const struct core_sample *sample, double instructions)
{
    double scale = instructions / (double)sample->instructions;
    double slots = (double)sample->slots, mispredictions = (double)sample->mispredictions;
    double least = slots / REFERENCE_WIDTH, issue = slots * spec->issue_cpi;
    double waits =
        fmax((double)sample->cycles - least - mispredictions * REFERENCE_REFILL_CYCLES, 0);
    cycles[TIME_ISSUE] += scale * issue;
    cycles[TIME_DEPENDENCE] +=
        scale * waits * fmax(1 - (issue - least) / fmax(waits + least, 1), 0);
    cycles[TIME_BRANCHES] += scale * mispredictions * spec->misprediction_cycles;
    cycles[TIME_CODE] +=
        scale * ((double)sample->code_l1_misses * spec->code_miss_cycles +
                 (double)sample->code_l2_misses * (next_latency(spec, 1) - spec->cache_cycles[1]));
}

/* The share of a miss's latency that the core waits for. */
static double exposure(const struct machine_spec *spec, double stall, double misses, double latency)
{
    return fmin((stall / latency + PRIOR_MISSES / spec->overlap) / (misses + PRIOR_MISSES), 1);
}

/* What a miss in L2 costs if it takes `extra` cycles more than a hit. The core hides more of a
 * short one. */
static double stall_for(double near, double far, double extra)
{
    double weight = (extra - NEAR_MISS_CYCLES) / (FAR_MISS_CYCLES - NEAR_MISS_CYCLES);
    weight = CLAMP(weight, 0, 1);
    double near_stall = near * NEAR_MISS_CYCLES, far_stall = far * FAR_MISS_CYCLES;
    return extra * (near_stall + weight * (far_stall - near_stall)) /
           (NEAR_MISS_CYCLES + weight * (FAR_MISS_CYCLES - NEAR_MISS_CYCLES));
}

/* Misses overlap in groups, and a group waits for memory if any of its misses does. */
static void add_miss_time(double cycles[], const struct machine_spec *spec, const struct pace *pace,
                          const struct miss_counts *counts)
{
    double first = exposure(spec, pace->l1_stall, pace->l1_misses, L1_MISS_CYCLES);
    double near = exposure(spec, pace->near_stall, pace->l2_misses, NEAR_MISS_CYCLES);
    double far = exposure(spec, pace->far_stall, pace->l2_misses, FAR_MISS_CYCLES);
    double l2_cycles = spec->cache_cycles[1], misses = (double)counts->caches[1];
    double to_next = stall_for(near, far, next_latency(spec, 1) - l2_cycles);
    double to_memory = stall_for(near, far, spec->memory_cycles - l2_cycles);
    double waiting = misses > 0 ? 1 - pow(1 - (double)counts->caches[2] / misses, 1 / far) : 0;
    cycles[TIME_CACHES] += (double)counts->caches[0] * first * (l2_cycles - spec->cache_cycles[0]) +
                           misses * (to_next + waiting * (to_memory - to_next));
    cycles[TIME_TLB] += walk_cycles(spec, counts) * far;
}

static double stream_cycles(const struct machine_spec *spec, const struct miss_counts *counts)
{
    uint64_t from_memory = counts->streamed[spec->caches[2].sets ? 2 : 1];
    return (double)(counts->streamed[1] - from_memory) * spec->l3_stream_cycles +
           (double)from_memory * spec->memory_stream_cycles;
}

static double busy_cycles(const double cycles[])
{
    double sum = 0;
    for (enum time_part part = 0; part < TIME_BANDWIDTH; part++)
        sum += cycles[part];
    return sum;
}

void add_time(double cycles[TIME_PART_COUNT], const struct machine_spec *spec,
              const struct pace *pace, double instructions, const struct miss_counts *before,
              const struct miss_counts *after)
{
    struct miss_counts counts = counts_between(before, after);
    double added[TIME_PART_COUNT] = {0};
    if (is_flat(spec) || !pace->latest.instructions) {
        add_flat_time(added, spec, instructions, &counts);
    } else {
        add_core_time(added, spec, &pace->latest, instructions);
        add_miss_time(added, spec, pace, &counts);
    }
    if (!is_flat(spec))
        added[TIME_BANDWIDTH] = fmax(stream_cycles(spec, &counts) - busy_cycles(added), 0);
    for (enum kernel_task task = 0; task < KERNEL_TASK_COUNT; task++)
        added[TIME_KERNEL] += (double)counts.kernel[task] * spec->kernel_ns[task] * spec->clock_ghz;
    added[TIME_PAGING] = (double)counts.faults * (double)fault_cycles(spec);
    for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
        cycles[part] += added[part];
}
