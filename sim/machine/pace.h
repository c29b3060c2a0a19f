/* How fast some code runs on a machine, and what its misses cost it there. Samples from the
 * reference core say so; before the first, the machine's flat rates do. See docs/time.md. */
#ifndef SIM_MACHINE_PACE_H
#define SIM_MACHINE_PACE_H

#include "sim/machine/machine.h"
#include "traces/sample.h"

#define TIME_PARTS(X)                                                                              \
    X(ISSUE, issue)                                                                                \
    X(DEPENDENCE, dependence)                                                                      \
    X(BRANCHES, branches)                                                                          \
    X(CODE, code)                                                                                  \
    X(CACHES, caches)                                                                              \
    X(TLB, tlb)                                                                                    \
    X(BANDWIDTH, bandwidth)                                                                        \
    X(KERNEL, kernel)                                                                              \
    X(PAGING, paging)

#define TIME_PART(name, key) TIME_##name,
enum time_part { TIME_PARTS(TIME_PART) TIME_PART_COUNT };

/* Starts as all zeroes. */
struct pace {
    struct core_sample latest;

    /* Sums over the samples so far, in which the older count for less. One sample may have too few
     * misses to say what they cost. */
    double l1_misses, l1_stall, l2_misses, near_stall, far_stall;
};

void pace_add_sample(struct pace *pace, const struct core_sample *sample);

/* Adds the cycles for some instructions, and for what the machine counted from `before` to
 * `after`. No part that it adds is negative. */
void add_time(double cycles[TIME_PART_COUNT], const struct machine_spec *spec,
              const struct pace *pace, double instructions, const struct miss_counts *before,
              const struct miss_counts *after);

#endif
