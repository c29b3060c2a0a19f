#ifndef TRACES_RECORDER_CORE_LATENCIES_H
#define TRACES_RECORDER_CORE_LATENCIES_H

#include "traces/recorder/system.h"

/* The reference core's cycles for an instruction that has this operation in it. `result` is the
 * type that it yields. */
UInt latency_of(IROp operation, IRType result);

#endif
