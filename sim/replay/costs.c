#include "sim/replay/costs.h"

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

struct cost manager_cost(const struct machine_spec *machine, const struct ledger *ledger)
{
    return cost_of(machine, llround(instructions_for(ledger->operations)), &ledger->manager);
}
