#include "sim/replay/costs.h"

#include "support/fail.h"

static uint64_t sum_of(const double parts[], enum time_part first, enum time_part last)
{
    double sum = 0;
    for (enum time_part part = first; part <= last; part++)
        sum += parts[part];
    return llround(sum);
}

static struct cost cost_of(const struct machine_spec *machine, const struct account *account,
                           uint64_t instructions, const struct miss_counts *counts)
{
    struct cost cost = {.instructions = instructions};
    memcpy(cost.parts, account->cycles, sizeof cost.parts);
    add_time(cost.parts, machine, &account->pace, (double)(instructions - account->instructions),
             &account->counts, counts);
    cost.stall_cycles = sum_of(cost.parts, TIME_CACHES, TIME_BANDWIDTH);
    cost.cycles = sum_of(cost.parts, TIME_ISSUE, TIME_CODE) + cost.stall_cycles +
                  sum_of(cost.parts, TIME_KERNEL, TIME_KERNEL) +
                  counts->faults * fault_cycles(machine);
    return cost;
}

static void settle(struct account *account, struct cost cost, const struct miss_counts *counts)
{
    memcpy(account->cycles, cost.parts, sizeof account->cycles);
    account->instructions = cost.instructions;
    account->counts = *counts;
}

struct cost mutator_cost(const struct machine_spec *machine, const struct ledger *ledger)
{
    return cost_of(machine, &ledger->mutator_account, ledger->mutator_instructions,
                   &ledger->mutator);
}

void settle_mutator(const struct machine_spec *machine, struct ledger *ledger)
{
    settle(&ledger->mutator_account, mutator_cost(machine, ledger), &ledger->mutator);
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
    return cost_of(machine, &ledger->manager_account,
                   llround(instructions_for(type, ledger->operations)), &ledger->manager);
}

void settle_manager(const struct machine_spec *machine, const struct manager_type *type,
                    struct ledger *ledger)
{
    settle(&ledger->manager_account, manager_cost(machine, type, ledger), &ledger->manager);
}
