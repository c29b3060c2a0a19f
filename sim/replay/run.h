/* One run in progress: a manager, its machine, and the program's side of it. */
#ifndef SIM_REPLAY_RUN_H
#define SIM_REPLAY_RUN_H

#include "sim/replay/checker.h"
#include "sim/replay/delay.h"
#include "sim/replay/replay.h"
#include "sim/replay/timing.h"
#include "sim/tape/hold_follower.h"

struct run {
    struct mutator mutator;
    struct arena arena;
    struct manager *manager;
    struct checker *checker; /* null unless it checks */
    struct run_options options;
    struct run_result result;
    const struct tape *tape;
    const struct tape_reader *reader;
    uint32_t *root_slots;
    struct hold_follower holds;
    struct footprint_watch footprint;
    bool writes_at_birth; /* a copy of the tape's */
    bool keeps_time;      /* once it has begun, it times its pauses */
    char **site_names;    /* null unless the manager asks for sites */
    uint64_t delay_bytes;
    struct delay_queue delayed;
    struct run_timing timing;
    struct core_sample vm_work[2]; /* in a young pause, and in a full one */
    struct miss_counts stopped_misses;
    uint64_t unmeasured_operations[OPERATION_COUNT];
};

struct run *run_start(const struct tape_reader *reader, const struct run_options *options);
struct run_result run_finish(struct run *run);

/* Measurement starts. Under `program` no free is owed, so it also makes the starting heap. */
void run_begin(struct run *run);

/* Brings the run's ledger up to date, and returns it. */
const struct ledger *run_ledger(struct run *run);

/* What is done between these two is not charged. Each takes the run's mutator. */
void run_stop_accounts(struct mutator *mutator);
void run_resume_accounts(struct mutator *mutator);

/* At the allocation or the end that follows `begin`. The accounts have been stopped; it resumes
 * them. */
void run_make_starting_heap(struct run *run);

/* Adds the present to the run's timeline, if it keeps one by now. */
void run_note_memory(struct run *run);

INLINE void run_follow_memory(struct run *run)
{
    if (SIMULATED && unlikely(timeline_wants_point(&run->result.timeline, &run->arena.machine)))
        run_note_memory(run);
}

/* Comes before anything that may shrink the heap, so that a new peak gets its census. */
INLINE void run_watch_footprint(struct run *run)
{
    if (SIMULATED && unlikely(run->arena.machine.peak_pages >= run->footprint.next_pages))
        footprint_grew(&run->footprint);
    run_follow_memory(run);
}

/* Only for a run whose manager is an allocator, or has a layout. */
INLINE const struct shape *shape_at(const struct run *run, uint32_t slot)
{
    return &run->mutator.shapes[run->mutator.owners[slot].shape];
}

static inline bool run_follows_deaths(const struct run_options *options)
{
    return options->type->class->kind == ALLOCATOR || options->checks;
}

#endif
