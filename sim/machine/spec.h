/* What a machine is: its geometry and its costs. docs/machine.md explains each setting. */
#ifndef SIM_MACHINE_SPEC_H
#define SIM_MACHINE_SPEC_H

#include <math.h>
#include <stdint.h>

enum { PAGE_SHIFT = 12, PAGE_BYTES = 1 << PAGE_SHIFT, CACHE_LEVELS = 3, MOST_CORES = 1024 };

static const char *const level_names[CACHE_LEVELS] = {"l1", "l2", "l3"};

/* `sets` is 0 for a cache that the machine lacks. A TLB is a cache whose lines are pages. */
struct geometry {
    uint32_t sets, ways, line_bytes;
};

/* What the kernel does: a constant, the name of its count in results, and the key of its price. */
#define KERNEL_TASKS(X)                                                                            \
    X(FIRST_TOUCH, first_touches, first_touch_ns)                                                  \
    X(HUGE_TOUCH, huge_touches, huge_touch_ns)                                                     \
    X(RELEASE, released_pages, release_ns)                                                         \
    X(READ_FAULT, read_faults, read_fault_ns)                                                      \
    X(FILE_FAULT, file_faults, file_fault_ns)                                                      \
    X(MAPPING_CALL, mapping_calls, mapping_call_ns)                                                \
    X(SYSTEM_CALL, system_calls, system_call_ns)                                                   \
    X(COPIED_BYTE, copied_bytes, copied_byte_ns)                                                   \
    X(WAKE, wakings, waking_ns)

#define KERNEL_TASK(name, count, key) KERNEL_##name,
enum kernel_task { KERNEL_TASKS(KERNEL_TASK) KERNEL_TASK_COUNT };

/* As in /sys/kernel/mm/transparent_hugepage/enabled. */
enum huge_page_policy { HUGE_NEVER, HUGE_WHERE_ADVISED, HUGE_ALWAYS, HUGE_POLICIES };

static const char *const huge_page_policies[HUGE_POLICIES] = {"never", "madvise", "always"};

struct machine_spec {
    char name[64];
    struct geometry caches[CACHE_LEVELS], tlb;
    double clock_ghz;
    double cores;                      /* each has its own L1, L2 and TLB */
    double cache_cycles[CACHE_LEVELS]; /* load-to-use latency of a hit */
    double memory_cycles;
    double tlb_miss_cycles, huge_tlb_miss_cycles;
    double prefetch_lines; /* how far a stream runs ahead; 0 for no prefetcher */
    double fault_ms;

    /* For work of which there is no sample, and for all work on a flat machine. */
    double cpi;     /* with every access an L1 hit */
    double overlap; /* misses in flight at once, on average */

    double issue_cpi; /* of instructions that wait for nothing; 0 makes the machine flat */
    double misprediction_cycles, code_miss_cycles;
    double l3_stream_cycles, memory_stream_cycles; /* for each line of a stream, at full speed */

    double kernel_ns[KERNEL_TASK_COUNT];
    enum huge_page_policy huge_pages;
};

static inline bool is_flat(const struct machine_spec *spec)
{
    return spec->issue_cpi <= 0;
}

static inline uint64_t fault_cycles(const struct machine_spec *spec)
{
    return llround(spec->fault_ms * spec->clock_ghz * 1e6);
}

#endif
