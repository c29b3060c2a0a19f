/* A latency is the time for a step along a random cycle of lines, each of which names the next. */
#include "sim/machine/trials/trials.h"

#include "support/memory.h"

#include <emmintrin.h>
#include <sys/mman.h>

enum {
    LINE = 64,
    STREAMS_BYTES = 512 << 20,
    HUGE_BYTES = 32 << 20,
    SCRATCH_BYTES = 128 << 20,
    STEPS = 20000,
    FEW_PAGES = 256,  /* any TLB holds them */
    MANY_PAGES = 8192 /* and none these */
};

/* Nodes that are far apart take turns among the lines between, so that they use all sets. */
static void **node_at(char *start, uint64_t index, uint64_t spacing)
{
    uint64_t turn = (index * UINT64_C(0x9e3779b97f4a7c15)) >> 40;
    return (void **)(start + index * spacing + turn % (spacing / LINE) * LINE);
}

/* Sattolo's shuffle, which makes one cycle. */
static void **link_nodes(struct grounds *grounds, char *start, uint64_t count, uint64_t spacing)
{
    for (uint64_t index = 0; index < count; index++)
        *node_at(start, index, spacing) = node_at(start, index, spacing);
    uint64_t state = g_rand_int(grounds->random);
    for (uint64_t index = count - 1; index; index--) {
        state = state * UINT64_C(6364136223846793005) + 1;
        void **one = node_at(start, index, spacing);
        void **other = node_at(start, (state >> 32) * index >> 32, spacing);
        void *next = *one;
        *one = *other;
        *other = next;
    }
    return node_at(start, 0, spacing);
}

static double time_steps(void ***place, uint64_t steps)
{
    void **node = *place;
    double start = trial_nanoseconds();
    for (uint64_t step = 0; step < steps; step++)
        node = *(void *volatile *)node;
    *place = node;
    return (trial_nanoseconds() - start) / (double)steps;
}

static double time_warm_cycle(struct grounds *grounds, char *start, uint64_t count,
                              uint64_t spacing)
{
    void **node = link_nodes(grounds, start, count, spacing);
    time_steps(&node, count);
    return time_steps(&node, STEPS);
}

static double time_working_set(struct grounds *grounds, uint64_t bytes)
{
    return time_warm_cycle(grounds, grounds->scratch, bytes / LINE, LINE);
}

/* Of a line on each page, over as many lines side by side. */
static double time_translation(struct grounds *grounds, char *start, uint64_t pages)
{
    return time_warm_cycle(grounds, start, pages, PAGE_BYTES) -
           time_warm_cycle(grounds, start, pages, LINE);
}

static double time_cold_steps(void **first, uint64_t count)
{
    void **node = first;
    for (uint64_t step = 0; step < count; step++) {
        void **next = *node;
        _mm_clflush(node);
        node = next;
    }
    _mm_mfence();
    return time_steps(&first, count);
}

/* Changes a word in each line, going up. */
static double time_stream(char *start, uint64_t bytes)
{
    double began = trial_nanoseconds();
    for (uint64_t offset = sizeof(void *); offset < bytes; offset += LINE)
        ++*(volatile uint64_t *)(start + offset);
    return (trial_nanoseconds() - began) * LINE / (double)bytes;
}

static char *reserve(uint64_t bytes, int advice)
{
    char *start = memory_reserve(bytes);
    madvise(start, bytes, advice);
    return start;
}

struct grounds grounds_open(void)
{
    struct grounds grounds = {.streams = reserve(STREAMS_BYTES, MADV_NOHUGEPAGE),
                              .huge_pages = reserve(HUGE_BYTES, MADV_HUGEPAGE),
                              .scratch = reserve(SCRATCH_BYTES, MADV_NOHUGEPAGE),
                              .random = g_rand_new_with_seed(1)};
    time_stream(grounds.streams, STREAMS_BYTES);
    return grounds;
}

void grounds_close(struct grounds *grounds)
{
    memory_release(grounds->streams, STREAMS_BYTES);
    memory_release(grounds->huge_pages, HUGE_BYTES);
    memory_release(grounds->scratch, SCRATCH_BYTES);
    g_rand_free(grounds->random);
}

static uint64_t bytes_of(struct geometry cache)
{
    return (uint64_t)cache.sets * cache.ways * cache.line_bytes;
}

/* Pushes all else out of L2, and does it quickly, since a busy last level keeps nothing for long.
 */
static void crowd_second_level(const struct machine_spec *spec, struct grounds *grounds)
{
    uint64_t bytes = MIN(2 * bytes_of(spec->caches[1]), SCRATCH_BYTES / 2);
    time_stream(grounds->scratch + SCRATCH_BYTES / 2, bytes);
    time_stream(grounds->scratch + SCRATCH_BYTES / 2, bytes);
}

void try_memory(struct machine_spec *spec, struct grounds *grounds)
{
    enum { COLD_SPACING = 1024, COLD_LINES = FEW_PAGES * PAGE_BYTES / COLD_SPACING };
    enum { STREAM_BYTES = 32 << 20 };
    double ghz = spec->clock_ghz;
    spec->cache_cycles[0] = ghz * time_working_set(grounds, bytes_of(spec->caches[0]) / 4);
    spec->cache_cycles[1] = ghz * time_working_set(grounds, bytes_of(spec->caches[1]) / 4);
    void **cold = link_nodes(grounds, grounds->scratch, COLD_LINES, COLD_SPACING);
    crowd_second_level(spec, grounds);
    spec->cache_cycles[2] = ghz * time_steps(&cold, COLD_LINES);
    time_stream(grounds->scratch, FEW_PAGES * PAGE_BYTES);
    crowd_second_level(spec, grounds);
    spec->l3_stream_cycles = ghz * time_stream(grounds->scratch, FEW_PAGES * PAGE_BYTES);
    spec->memory_cycles = ghz * time_cold_steps(cold, COLD_LINES);
    spec->tlb_miss_cycles = ghz * time_translation(grounds, grounds->scratch, MANY_PAGES);
    if (spec->huge_pages != HUGE_NEVER)
        spec->huge_tlb_miss_cycles =
            ghz * time_translation(grounds, grounds->huge_pages, MANY_PAGES);
    grounds->stream_offset = (grounds->stream_offset + STREAM_BYTES) % STREAMS_BYTES;
    spec->memory_stream_cycles =
        ghz * time_stream(grounds->streams + grounds->stream_offset, STREAM_BYTES);
}

/* Other tenants take most of a server's last level. What is left is the size at which half of the
 * steps go to memory. */
uint64_t find_last_level_bytes(const struct machine_spec *spec, struct grounds *grounds)
{
    double half_way = (spec->cache_cycles[2] + spec->memory_cycles) / 2 / spec->clock_ghz;
    uint64_t stated = bytes_of(spec->caches[2]), bytes = bytes_of(spec->caches[1]);
    for (double last = spec->cache_cycles[1] / spec->clock_ghz;
         bytes < stated && bytes * 3 / 2 <= SCRATCH_BYTES; bytes = bytes * 3 / 2) {
        double time = time_working_set(grounds, bytes * 3 / 2);
        if (time > half_way)
            return MIN(stated,
                       bytes + (uint64_t)((double)bytes / 2 * (half_way - last) / (time - last)));
        last = time;
    }
    return stated;
}

uint32_t find_tlb_entries(struct grounds *grounds)
{
    char *start = grounds->scratch;
    double few = time_translation(grounds, start, FEW_PAGES);
    double third_of_the_way = few + (time_translation(grounds, start, MANY_PAGES) - few) / 3;
    uint32_t pages = FEW_PAGES;
    while (pages < MANY_PAGES / 2 &&
           time_translation(grounds, start, pages * 5 / 4) < third_of_the_way)
        pages = pages * 5 / 4;
    return pages;
}

/* The longest steps up, of random lengths, that take under half of memory's latency. */
unsigned find_prefetch_lines(const struct machine_spec *spec, struct grounds *grounds)
{
    enum { MOST_LINES = 16, NODES = 8192 };
    unsigned lines = 0;
    for (; lines < MOST_LINES; lines++) {
        void **node = (void **)grounds->scratch;
        for (unsigned step = 0; step < NODES; step++)
            node = *node =
                (char *)node + (size_t)LINE * g_rand_int_range(grounds->random, 1, (int)lines + 2);
        if (spec->clock_ghz * time_cold_steps((void **)grounds->scratch, NODES) >
            spec->memory_cycles / 2)
            break;
    }
    return lines;
}
