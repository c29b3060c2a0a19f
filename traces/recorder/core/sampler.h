/* Chooses the stretches of the flow that the reference core runs. Each sample follows a stretch
 * that only warms the caches and the predictor. The gaps grow with the length of the run. */
#ifndef TRACES_RECORDER_CORE_SAMPLER_H
#define TRACES_RECORDER_CORE_SAMPLER_H

#include "traces/sample.h"

/* Empties the flow, in which the program has run so many instructions, or 0 if it is not the
 * program's. Returns true if that completes a sample. */
bool follow_flow(uint64_t instructions, struct core_sample *sample);

/* Samples are close together again, as at the start of a run. */
void restart_sampling(void);

#endif
