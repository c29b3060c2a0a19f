/* What a machine is: its geometry and its costs. docs/machine.md explains each setting. */
#ifndef SIM_MACHINE_SPEC_H
#define SIM_MACHINE_SPEC_H

#include <math.h>
#include <stdint.h>

enum { PAGE_SHIFT = 12, PAGE_BYTES = 1 << PAGE_SHIFT, CACHE_LEVELS = 3 };

static const char *const level_names[CACHE_LEVELS] = {"l1", "l2", "l3"};

/* `sets` is 0 for a cache that the machine lacks. A TLB is a cache whose lines are pages. */
struct geometry {
    uint32_t sets, ways, line_bytes;
};

struct machine_spec {
    char name[64];
    struct geometry caches[CACHE_LEVELS], tlb;
    double clock_ghz;
    double cpi;                        /* with every access an L1 hit */
    double cache_cycles[CACHE_LEVELS]; /* load-to-use latency of a hit */
    double memory_cycles;
    double tlb_miss_cycles;
    double overlap; /* misses in flight at once, on average */
    double fault_ms;
    double prefetch_lines; /* how far a stream runs ahead; 0 for no prefetcher */
};

static inline uint64_t fault_cycles(const struct machine_spec *spec)
{
    return llround(spec->fault_ms * spec->clock_ghz * 1e6);
}

#endif
