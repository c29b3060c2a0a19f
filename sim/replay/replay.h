/* Replays a tape against managers and machines. */
#ifndef SIM_REPLAY_REPLAY_H
#define SIM_REPLAY_REPLAY_H

#include "sim/interface/manager.h"
#include "sim/machine/pace.h"
#include "sim/replay/footprint.h"
#include "sim/replay/pauses.h"
#include "sim/replay/timeline.h"

struct run_options {
    const struct manager_type *type;
    enum oracle oracle; /* for an allocator */
    bool checks;
    bool is_untimed; /* it leaves out pauses, and so needs no prices; not if it reads the clocks */
    uint64_t heap_bytes; /* for a collector */

    /* Null to leave out all accesses, for a manager that reads no clock. */
    const struct machine_spec *machine;
    struct paging_options paging;
    uint64_t address_mask;               /* in a native build, applied to the program's accesses */
    struct count_statistics *statistics; /* may be null */
    FILE *collection_log;                /* may be null */
    void *prepared;                      /* handed to the manager as it is created */
};

/* Whose deaths the run follows: an allocator frees by them, and the checker expects them. */
static inline enum oracle run_oracle(const struct run_options *options)
{
    return options->type->class->kind == ALLOCATOR ? options->oracle : ORACLE_REACH;
}

/* The cycles for a payer's work up to the last change of its pace, and what that work was. */
struct account {
    struct pace pace;
    double cycles[TIME_PART_COUNT];
    uint64_t instructions;
    struct miss_counts counts;
};

/* What has been done since `begin`. */
struct ledger {
    uint64_t mutator_instructions;
    struct miss_counts mutator, manager;
    uint64_t operations[OPERATION_COUNT];
    struct account mutator_account, manager_account;
};

/* Faults are counted at smallest_ram x 2^(step / 4). */
enum { RAM_STEPS = 96 };

struct run_result {
    bool fits;
    bool is_sampled;         /* its tape is */
    bool has_resident_bytes; /* the trace covers the whole process */
    uint32_t clock;          /* where it ended */
    struct ledger ledger;
    uint64_t all_operations[OPERATION_COUNT]; /* those before `begin` too */
    uint64_t footprint_bytes, footprint_parts[FOOTPRINT_PARTS];
    uint64_t resident_bytes, unmanaged_bytes;
    uint64_t collections, full_collections;
    uint64_t background_cycles; /* of the manager's, on other cores; no account has them */
    struct pause_summary pauses;
    struct timeline timeline;
    uint64_t missed_deadlines, traced_bytes, grown_bytes;
    uint64_t faults_by_ram[RAM_STEPS];
    double seconds; /* of CPU time in the replay loop; measured only in a native build */
};

uint64_t ram_pages_at(uint64_t smallest_pages, unsigned step);

/* Unpacks the tape once for all the runs. Each gives the same result as it would alone. A real
 * library has to be prepared first, which perform_runs does. */
void replay_runs(const struct tape *tape, const struct run_options *options,
                 struct run_result *results, size_t count);

/* The coarsest that gives exact results. */
static inline unsigned grain_for(const struct machine_spec *machine,
                                 const struct manager_type *type)
{
    return type->class->has_layout ? WORD_BYTES : MIN(machine->caches[0].line_bytes, USUAL_GRAIN);
}

#endif
