/* What the incremental collectors share: a cycle in bounded steps, and the schedule that fits those
 * in between the program's allocations.
 *
 * A cycle keeps all that was reachable when it started, by the snapshot barrier, and new objects
 * are born marked. */
#ifndef COLLECTORS_INCREMENTAL_H
#define COLLECTORS_INCREMENTAL_H

#include "collectors/barriers/snapshot.h"

enum pacing { SCHEDULE_TIME, SCHEDULE_WORK };

#define SCHEDULE_OPTIONS(X, schedule, quantum)                                                     \
    X(schedule, "schedule", {"time", "work"})                                                      \
    X(USUAL_UTILISATION, "utilisation", .least = 1, .most = 99)                                    \
    X(USUAL_WINDOW, "window", .least = 100, .most = 10000000)                                      \
    X(quantum, "quantum", .least = 64, .most = 1 << 30, .is_size = true)

enum { USUAL_UTILISATION = 45, USUAL_WINDOW = 2000, STEP_BYTES = 512 };

enum cycle_phase { IDLE, MARKING, SWEEPING, DEFRAGMENTING };

struct incremental;

struct cycle {
    void (*start)(struct incremental *incremental);

    /* Does about STEP_BYTES of work, and moves on the phase. Returns the bytes dealt with. */
    uint64_t (*step)(struct incremental *incremental);

    void (*end_increment)(struct incremental *incremental); /* may be null */
    bool is_continuous; /* under the work schedule, each cycle starts as the last ends */
};

struct incremental {
    struct collector collector;
    int64_t until_poll; /* the bytes to allocate before the schedule is next consulted */
    enum cycle_phase phase;
    struct snapshot snapshot;
    const struct cycle *cycle;

    enum pacing schedule;
    uint64_t quantum_bytes;
    double pause_seconds, program_seconds; /* a window is one of each */
    double next_pause, longest_step;
    double debt;               /* the bytes of marking or sweeping that allocation has run up */
    uint64_t cycle_bytes;      /* allocated in this cycle */
    uint64_t most_cycle_bytes; /* allocated in the busiest cycle so far */
    uint64_t trigger_bytes;    /* with this little room left, a cycle starts */
};

/* For a plan's `start`. The plan's struct starts with its `struct incremental`. */
void incremental_start(struct incremental *incremental, const struct manager_setup *setup,
                       const struct cycle *cycle);

/* For a plan's `collect_all`: a whole cycle with the program stopped. */
void collect_in_one_pause(struct collector *collector);

/* For a plan's `trigger`: grows the heap, or else misses a deadline to finish a cycle at once. */
unsigned force_cycle(struct collector *collector, unsigned failures);

/* Starts a cycle or makes an increment, if the schedule calls for one. */
void poll_schedule(struct incremental *incremental);

/* Moves on to sweeping, once there is no root and no gray object left. */
void stop_marking(struct incremental *incremental);

/* For a class's `reads_clocks`. */
bool is_scheduled_by_time(struct choices choices);

/* For a plan's `conflict`. */
const char *schedule_conflict(struct choices choices, uint64_t usual_quantum);

/* Lets the collector work in proportion to an allocation of so many bytes, which follows. */
INLINE void pace(struct incremental *incremental, uint64_t bytes)
{
    count_one(incremental->collector.manager.arena, PACE);
    if (unlikely((incremental->until_poll -= (int64_t)bytes) <= 0))
        poll_schedule(incremental);
}

#endif
