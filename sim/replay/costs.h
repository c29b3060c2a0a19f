/* Turns a ledger's counts into cycles, for the mutator and for the manager. */
#ifndef SIM_REPLAY_COSTS_H
#define SIM_REPLAY_COSTS_H

#include "sim/replay/replay.h"

struct cost {
    uint64_t instructions;
    uint64_t stall_cycles; /* caches, TLB and bandwidth */
    uint64_t cycles;
    double parts[TIME_PART_COUNT];
};

struct cost mutator_cost(const struct machine_spec *machine, const struct ledger *ledger);

/* Ends the program if the ledger has an operation for which the manager has no price. */
struct cost manager_cost(const struct machine_spec *machine, const struct manager_type *type,
                         const struct ledger *ledger);

/* Each closes an account at its present pace, which may then change. */
void settle_mutator(const struct machine_spec *machine, struct ledger *ledger);
void settle_manager(const struct machine_spec *machine, const struct manager_type *type,
                    struct ledger *ledger);

#endif
