/* Each time is a vector with a lane for each of four memory systems, each slower than the one
 * before. The differences between the lanes are what the misses cost, after all overlap. */
#include "traces/recorder/core/pipeline.h"

#include "support/lru.h"
#include "support/prefetcher.h"
#include "traces/recorder/core/predictor.h"
#include "traces/recorder/runtime.h"

#include <xmmintrin.h>

enum lane { HEAP_HITS_L1, ALL_HITS_L2, L2_MISSES_ARE_NEAR, L2_MISSES_ARE_FAR };

enum {
    WINDOW_INSTRUCTIONS = 320,
    QUEUED_STORES = 64,
    OUTSTANDING_MISSES = 32,
    FORWARDED_WORDS = 1024,
    ARRIVING_LINES = 256,
    LINE_SHIFT = 6,
    PREFETCH_REACH = 6,
    FAILED_FORWARDING_CYCLES = 19,
    REBASE_CYCLES = 1 << 17 /* well within the range where a float still counts slots */
};

typedef __m128 moment;

#define later _mm_max_ps

/* A fixed number of places, each of which is busy until some moment. They are taken in turn. */
#define QUEUE(length)                                                                              \
    struct {                                                                                       \
        moment free_at[length];                                                                    \
        unsigned next;                                                                             \
    }

#define take_place(queue)                                                                          \
    (&(queue).free_at[(queue).next =                                                               \
                          (queue).next + 1 < COUNT_OF((queue).free_at) ? (queue).next + 1 : 0])

struct arrival {
    moment ready;
    uint64_t key;
};

/* The latest store to some word. */
struct stored {
    moment ready;
    Addr start, end;
};

static struct pipeline {
    moment issue, retired, stored;
    moment values[MOST_VALUES];
    QUEUE(WINDOW_INSTRUCTIONS) window;
    QUEUE(QUEUED_STORES) stores;
    QUEUE(OUTSTANDING_MISSES) misses;
    struct stored forwarded[FORWARDED_WORDS];
    struct arrival arriving[ARRIVING_LINES];
} core;

static struct core_sample counts;
static double elapsed[4]; /* by lane, before the times in `core` */
static uint64_t slots_at_jump;
static const struct operation *indirect_jump; /* whose target the next block shows */
static uint32_t sequel;

#define CACHE(kilobytes, ways)                                                                     \
    {(uint64_t[(kilobytes) * 1024 >> LINE_SHIFT]){0}, ((kilobytes) * 1024 >> LINE_SHIFT) / (ways), \
     ways, LINE_SHIFT}

static struct cache code_cache = CACHE(32, 8), first_level = CACHE(48, 12),
                    second_level = CACHE(1024, 16);
static struct prefetcher prefetcher = {PREFETCH_REACH, LINE_SHIFT};

ALWAYS_INLINE moment operands_ready(const struct operation *operation, moment issue)
{
    const uint16_t *sources = operation->sources;
    return later(later(core.values[sources[0]], core.values[sources[1]]),
                 later(core.values[sources[2]], issue));
}

static moment fetch_line(Addr address, moment start)
{
    bool is_heap = in_heap(address);
    bool is_prefetched = was_prefetched(&prefetcher, address);
    moment latency = _mm_set1_ps(REFERENCE_L2_CYCLES);
    if (!cache_access(&second_level, address) && !is_prefetched) {
        latency = (moment){REFERENCE_L2_CYCLES, REFERENCE_L2_CYCLES, REFERENCE_NEAR_CYCLES,
                           REFERENCE_FAR_CYCLES};
        counts.l2_misses++;
    }
    if (is_heap)
        latency[HEAP_HITS_L1] = REFERENCE_L1_CYCLES;
    counts.l1_misses += is_heap;
    moment *place = take_place(core.misses);
    return *place = later(start, *place) + latency;
}

/* Returns when an access that starts then has its line. */
ALWAYS_INLINE moment line_ready(Addr address, moment start)
{
    uint64_t line = address >> LINE_SHIFT;
    struct arrival *arrival = &core.arriving[line % ARRIVING_LINES];
    if (UNLIKELY(!cache_access(&first_level, address)))
        *arrival = (struct arrival){fetch_line(address, start), line};
    start += REFERENCE_L1_CYCLES;
    return arrival->key == line ? later(start, arrival->ready) : start;
}

/* A store in the queue hands its data on, unless it holds only a part of what is loaded. */
ALWAYS_INLINE moment load(const struct operation *operation, Addr address, moment start)
{
    const struct stored *store = &core.forwarded[address / 8 % FORWARDED_WORDS];
    Addr end = address + operation->bytes;
    if (address >= store->end || end <= store->start ||
        store->ready[HEAP_HITS_L1] + QUEUED_STORES < start[HEAP_HITS_L1])
        return line_ready(address, start);
    if (UNLIKELY(address < store->start || end > store->end))
        return later(line_ready(address, start), store->ready + FAILED_FORWARDING_CYCLES);
    return later(start, store->ready) + (float)operation->latency;
}

/* A store retires without its line, but leaves the queue only with it, and in order. Returns when
 * the queue had room. */
ALWAYS_INLINE moment store(Addr address, SizeT bytes, moment start, moment data)
{
    for (SizeT offset = 0; offset < bytes; offset += 8)
        core.forwarded[(address + offset) / 8 % FORWARDED_WORDS] =
            (struct stored){data, address, address + bytes};
    moment *place = take_place(core.stores);
    moment admitted = *place;
    *place = core.stored =
        later(later(core.stored, data), line_ready(address, later(start, admitted)));
    return admitted;
}

/* Returns the slots that are lost, since no more than one jump is taken in a cycle. */
ALWAYS_INLINE float take_jump(uint32_t from, uint32_t to)
{
    note_jump(from, to);
    uint64_t used = counts.slots - slots_at_jump;
    uint64_t lost = used < REFERENCE_WIDTH ? REFERENCE_WIDTH - used : 0;
    slots_at_jump = counts.slots += lost;
    return (float)lost;
}

ALWAYS_INLINE void fetch_code(uint32_t code)
{
    if (UNLIKELY(!cache_access(&code_cache, code))) {
        counts.code_l1_misses++;
        counts.code_l2_misses += !cache_access(&second_level, code);
    }
}

ALWAYS_INLINE moment resolve(const struct operation *branch, uint32_t outcome, moment issue,
                             moment ready)
{
    if (LIKELY(predict(branch->code, outcome)))
        return issue;
    counts.mispredictions++;
    return ready + (float)(branch->latency + REFERENCE_REFILL_CYCLES);
}

static void run_path(const struct path *path, const uint64_t *words)
{
    const float slot = 1.0F / REFERENCE_WIDTH;
    moment issue = core.issue, retired = core.retired;
    if (indirect_jump)
        issue = resolve(indirect_jump, path->start, issue, operands_ready(indirect_jump, issue));
    if (path->start != sequel)
        issue += take_jump(sequel, path->start) * slot;
    for (const struct operation *operation = path->first; operation <= path->last; operation++) {
        for (unsigned count = operation->instructions; count; count--) {
            moment *place = take_place(core.window);
            issue = later(issue, *place);
            *place = retired;
        }
        counts.instructions += operation->instructions;
        counts.slots += operation->slots;
        issue += (float)operation->slots * slot;
        moment ready = operands_ready(operation, issue);
        switch (operation->kind) {
        case OPERATION_COMPUTE:
            core.values[operation->value] = ready += (float)operation->latency;
            break;
        case OPERATION_LOAD:
            core.values[operation->value] = ready =
                load(operation, words[operation->flow_offset], ready);
            break;
        case OPERATION_STORE:
            issue = later(issue, store(words[operation->flow_offset], operation->bytes, ready,
                                       later(ready, core.values[operation->value])));
            break;
        case OPERATION_FETCH:
            if (operation->latency)
                issue += take_jump(0, operation->code) * slot;
            fetch_code(operation->code);
            break;
        case OPERATION_BRANCH:
            issue = resolve(operation, (operation == path->last) == operation->value, issue, ready);
            break;
        default:
            break;
        }
        retired = later(retired, ready);
    }
    indirect_jump = path->last->kind == OPERATION_JUMP_INDIRECT ? path->last : NULL;
    sequel = path->sequel;
    core.issue = issue;
    core.retired = retired;
}

static void empty_pipeline(void)
{
    for (unsigned lane = 0; lane < COUNT_OF(elapsed); lane++)
        elapsed[lane] += core.retired[lane];
    VG_(memset)(&core, 0, sizeof core);
}

void run_pipeline(const uint64_t *words, const uint64_t *end)
{
    while (words < end) {
        const struct path *path = &flow.paths[(uint32_t)*words];
        run_path(path, words);
        words += path->words;
    }
    if (core.retired[L2_MISSES_ARE_FAR] > REBASE_CYCLES)
        empty_pipeline();
}

static uint64_t cycles_between(enum lane faster, enum lane slower)
{
    return (uint64_t)LARGER(elapsed[slower] - elapsed[faster], 0);
}

struct core_sample drain_pipeline(void)
{
    empty_pipeline();
    struct core_sample sample = counts;
    sample.cycles = (uint64_t)elapsed[HEAP_HITS_L1];
    sample.l1_stall = cycles_between(HEAP_HITS_L1, ALL_HITS_L2);
    sample.near_stall = cycles_between(ALL_HITS_L2, L2_MISSES_ARE_NEAR);
    sample.far_stall = cycles_between(ALL_HITS_L2, L2_MISSES_ARE_FAR);
    counts = (struct core_sample){0};
    VG_(memset)(elapsed, 0, sizeof elapsed);
    slots_at_jump = 0;
    return sample;
}

void reset_pipeline(void)
{
    drain_pipeline();
    struct cache *caches[] = {&code_cache, &first_level, &second_level};
    for (unsigned index = 0; index < COUNT_OF(caches); index++)
        VG_(memset)(caches[index]->lines, 0,
                    sizeof(uint64_t) * caches[index]->sets * caches[index]->ways);
}
