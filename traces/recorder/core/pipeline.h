/* The reference core: an out-of-order processor that times the flow. An instruction starts when the
 * front end and the window have room for it and its operands are ready. */
#ifndef TRACES_RECORDER_CORE_PIPELINE_H
#define TRACES_RECORDER_CORE_PIPELINE_H

#include "traces/recorder/core/flow.h"
#include "traces/sample.h"

void run_pipeline(const uint64_t *words, const uint64_t *end);

/* Returns the counts since the last call, and empties the pipeline. The caches and the predictor
 * keep what they hold. */
struct core_sample drain_pipeline(void);

/* Drops the counts, and empties the caches too. */
void reset_pipeline(void);

#endif
