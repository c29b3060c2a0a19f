/* A shared computer's speed changes from one moment to the next. So all trials are run in each of
 * many rounds, and a figure is their mean, less the highest and lowest eighths. */
#include "sim/machine/trials/trials.h"

#include <stddef.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 96, ROUNDS_A_SEARCH = 12, TLB_WAYS = 8, MOST_WAYS = 16 };

double trial_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int smallest_first(const void *one, const void *other)
{
    double first = *(const double *)one, second = *(const double *)other;
    return (first > second) - (first < second);
}

static double middle(double *values, size_t count)
{
    qsort(values, count, sizeof *values, smallest_first);
    double sum = 0;
    size_t dropped = count / 8;
    for (size_t index = dropped; index < count - dropped; index++)
        sum += values[index];
    return fmax(sum / (double)(count - 2 * dropped), 0);
}

/* The spec's numbers are all doubles, from `clock_ghz` to before `huge_pages`. */
static void take_middles(struct machine_spec *spec, const struct machine_spec *rounds, size_t count)
{
    for (size_t offset = offsetof(struct machine_spec, clock_ghz);
         offset < offsetof(struct machine_spec, huge_pages); offset += sizeof(double)) {
        double values[ROUNDS];
        for (size_t round = 0; round < count; round++)
            values[round] = *(const double *)((const char *)&rounds[round] + offset);
        *(double *)((char *)spec + offset) = middle(values, count);
    }
}

static void order_latencies(struct machine_spec *spec)
{
    double *cycles = spec->cache_cycles;
    cycles[1] = fmax(cycles[1], cycles[0]);
    cycles[2] = fmax(cycles[2], cycles[1]);
    spec->memory_cycles = fmax(spec->memory_cycles, cycles[2]);
}

void run_trials(struct machine_spec *spec)
{
    enum { SEARCHES = ROUNDS / ROUNDS_A_SEARCH };
    struct grounds grounds = grounds_open();
    struct machine_spec rounds[ROUNDS];
    double last_level[SEARCHES], tlb[SEARCHES], prefetch[SEARCHES];
    for (size_t round = 0; round < ROUNDS; round++) {
        rounds[round] = *spec;
        try_core(&rounds[round]);
        try_memory(&rounds[round], &grounds);
        try_kernel(&rounds[round]);
        if ((round + 1) % ROUNDS_A_SEARCH)
            continue;
        take_middles(spec, rounds, round + 1);
        size_t search = round / ROUNDS_A_SEARCH;
        last_level[search] = (double)find_last_level_bytes(spec, &grounds);
        tlb[search] = find_tlb_entries(&grounds);
        prefetch[search] = find_prefetch_lines(spec, &grounds);
    }
    grounds_close(&grounds);
    order_latencies(spec);
    spec->kernel_ns[KERNEL_WAKE] = time_waking();
    spec->prefetch_lines = round(middle(prefetch, SEARCHES));

    /* A number of sets that is a power of two is the quickest to simulate. */
    spec->tlb = (struct geometry){1U << lround(log2(middle(tlb, SEARCHES) / TLB_WAYS)), TLB_WAYS,
                                  PAGE_BYTES};

    struct geometry *last = &spec->caches[2];
    double lines = last->sets ? middle(last_level, SEARCHES) / last->line_bytes : 0;
    for (last->sets = lines > 0; last->sets && lines > last->sets * MOST_WAYS;)
        last->sets *= 2;
    last->ways = last->sets ? lround(lines / last->sets) : 0;
}
