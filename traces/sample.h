/* What a trace says of the program's time beyond its instructions. docs/time.md explains it.
 *
 * The recorder includes this file, so it may not depend on libc. */
#ifndef TRACES_SAMPLE_H
#define TRACES_SAMPLE_H

#include <stdint.h>

/* The core on which samples are timed. These values are part of the trace format. */
enum {
    REFERENCE_WIDTH = 6,          /* slots a cycle */
    REFERENCE_REFILL_CYCLES = 15, /* from a mispredicted branch to the right instructions */
    REFERENCE_L1_CYCLES = 5,
    REFERENCE_L2_CYCLES = 14,
    REFERENCE_NEAR_CYCLES = 50, /* two latencies for what misses L2 */
    REFERENCE_FAR_CYCLES = 400,
    REFERENCE_LINE_BYTES = 64
};

/* clang-format off */
#define SAMPLE_COUNTS(X)                                                                           \
    X(instructions)                                                                                \
    X(slots)           /* of the front end, that they took or left empty */                        \
    X(cycles)          /* if every access to the heap hits L1, and no code misses */               \
    X(mispredictions)                                                                              \
    X(code_l1_misses)                                                                              \
    X(code_l2_misses)                                                                              \
    X(l1_misses)       /* of the heap */                                                           \
    X(l1_stall)        /* the cycles that those add if they all hit L2 */                          \
    X(l2_misses)       /* of any data that was not prefetched */                                   \
    X(near_stall)      /* the cycles that those add in turn, at each latency */                    \
    X(far_stall)

#define KERNEL_COUNTS(X)                                                                           \
    X(calls)                                                                                       \
    X(copied_bytes)    /* by those calls */                                                        \
    X(fresh_pages)     /* outside the heap, that the kernel had to zero or copy */                 \
    X(file_faults)     /* that mapped pages of a file */
/* clang-format on */

#define COUNT_FIELD(name) uint64_t name;

/* A stretch of the program, run on the reference core. Stored as is in the binary format. */
struct core_sample {
    SAMPLE_COUNTS(COUNT_FIELD)
};

/* All that the kernel did for the program since the last of these. Likewise stored as is. */
struct kernel_work {
    KERNEL_COUNTS(COUNT_FIELD)
};

enum { SAMPLE_FIELDS = sizeof(struct core_sample) / sizeof(uint64_t) };

#define MAX_SAMPLED_COUNT (UINT64_C(1) << 48)

#endif
