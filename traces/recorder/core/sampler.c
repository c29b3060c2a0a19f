#include "traces/recorder/core/sampler.h"

#include "traces/recorder/core/pipeline.h"

/* All in instructions. */
enum {
    FIRST_SAMPLE = 1000,
    LONGEST_SAMPLE = 250000,
    WARMING = 350000,
    LONGEST_GAP = 30000000,
    SAMPLES_TO_DOUBLE = 8 /* until the gaps reach their longest */
};

static enum { SAMPLING, SKIPPING, WARMING_UP } phase;
static uint64_t position, phase_end = FIRST_SAMPLE;

static void enter(unsigned next, uint64_t length)
{
    phase = next;
    phase_end = position + length;
}

void restart_sampling(void)
{
    drain_pipeline();
    position = 0;
    enter(SAMPLING, FIRST_SAMPLE);
}

/* The gaps vary, so that they do not keep step with a loop. */
static void plan_next_sample(void)
{
    static UInt seed;
    uint64_t mean = SMALLER(position / SAMPLES_TO_DOUBLE, LONGEST_GAP);
    if (mean < LONGEST_SAMPLE + WARMING)
        enter(SAMPLING, SMALLER(mean + FIRST_SAMPLE, LONGEST_SAMPLE));
    else
        enter(SKIPPING, (mean - WARMING) / 2 + (VG_(random)(&seed) >> 4) % (mean - WARMING));
}

bool follow_flow(uint64_t instructions, struct core_sample *sample)
{
    if (phase != SKIPPING && instructions)
        run_pipeline(flow.words, flow.next);
    flow.next = flow.words;
    position += instructions;
    if (LIKELY(position < phase_end))
        return false;
    if (phase == SKIPPING) {
        enter(WARMING_UP, WARMING);
        return false;
    }
    *sample = drain_pipeline();
    if (phase == WARMING_UP) {
        enter(SAMPLING, LONGEST_SAMPLE);
        return false;
    }
    plan_next_sample();
    return sample->instructions;
}
