#include "sim/interface/operations.h"

#include "support/fail.h"

const char *const operation_names[OPERATION_COUNT] = {
#define X(name) #name,
    OPERATIONS(X)
#undef X
};

static const double costs[OPERATION_COUNT] = {
    [OPERATION_MEASURED] = 1,
#include "sim/interface/costs.inc"
};

double instructions_for(const uint64_t counts[OPERATION_COUNT])
{
    double instructions = 0;
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++) {
        if (counts[operation] && costs[operation] <= 0)
            fail("operation %s has no calibrated cost; run 'make calibrate'",
                 operation_names[operation]);
        instructions += (double)counts[operation] * costs[operation];
    }
    return instructions;
}
