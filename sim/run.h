/* One run in progress: a manager, its machine, and the program's side of it. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include "sim/checker.h"
#include "sim/delay.h"
#include "sim/replay.h"
#include "tape/hold_follower.h"

enum phase {
    WARMING_UP,
    BEGINNING, /* past `begin`; the starting heap is made at the next allocation */
    MEASURING
};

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
    enum phase phase;
    struct footprint_watch footprint;
    uint64_t delay_bytes;
    struct delay_queue delayed;
    pause_list pauses;
    size_t logged_pauses;
    uint64_t pause_start;
    uint64_t cpu_cycles_at_pause, paused_cycles; /* without the faults */
    bool is_paused;
    struct miss_counts stopped_misses;
    uint64_t unmeasured_operations[OPERATION_COUNT];
};

struct run *run_start(const struct tape_reader *reader, const struct run_options *options);
struct run_result run_finish(struct run *run);

void run_begin(struct run *run);

/* What is done between these two is not charged. */
void run_stop_accounts(struct run *run);
void run_resume_accounts(struct run *run);

/* At the allocation or the end that follows `begin`. The accounts have been stopped; it resumes
 * them. */
void run_make_starting_heap(struct run *run);

/* The thread's CPU time; 0 in the simulator, whose results do not depend on a clock. */
double native_seconds(void);

/* Whose deaths the run follows: an allocator frees by them, and the checker expects them. */
static inline enum oracle run_oracle(const struct run_options *options)
{
    return options->type->kind == ALLOCATOR ? options->oracle : ORACLE_REACH;
}

static inline bool run_follows_deaths(const struct run_options *options)
{
    return options->type->kind == ALLOCATOR || options->checks;
}

#endif
