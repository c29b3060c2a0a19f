/* cycles = instructions x CPI + stalls + faults, for the mutator and for the manager. */
#ifndef SIM_REPLAY_COSTS_H
#define SIM_REPLAY_COSTS_H

#include "sim/replay/replay.h"

struct cost {
    uint64_t instructions;
    uint64_t stall_cycles; /* caches and TLB */
    uint64_t cycles;
};

struct cost mutator_cost(const struct machine_spec *machine, const struct ledger *ledger);

/* Ends the program if the ledger has an operation for which the manager has no price. */
struct cost manager_cost(const struct machine_spec *machine, const struct manager_type *type,
                         const struct ledger *ledger);

#endif
