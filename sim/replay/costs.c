#include "sim/replay/costs.h"

#include "support/fail.h"

static struct cost cost_of(const struct machine_spec *machine, uint64_t instructions,
                           const struct miss_counts *misses)
{
    uint64_t stalls = llround(stall_cycles(machine, misses));
    return (struct cost){.instructions = instructions,
                         .stall_cycles = stalls,
                         .cycles = llround((double)instructions * machine->cpi) + stalls +
                                   misses->faults * fault_cycles(machine)};
}

struct cost mutator_cost(const struct machine_spec *machine, const struct ledger *ledger)
{
    return cost_of(machine, ledger->mutator_instructions, &ledger->mutator);
}

static double instructions_for(const struct manager_type *type, const uint64_t *counts)
{
    double instructions = 0;
    for (unsigned operation = 0; operation < OPERATION_COUNT; operation++) {
        if (!counts[operation])
            continue;
        if (type->prices[operation] <= 0)
            fail("%s has no calibrated price for its operation %s; run 'make calibrate MANAGER=%s'",
                 type->name, operation_name(type->class, operation), type->class->name);
        instructions += (double)counts[operation] * type->prices[operation];
    }
    return instructions;
}

struct cost manager_cost(const struct machine_spec *machine, const struct manager_type *type,
                         const struct ledger *ledger)
{
    return cost_of(machine, llround(instructions_for(type, ledger->operations)), &ledger->manager);
}
