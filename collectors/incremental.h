/* What the incremental collectors share: a cycle in bounded steps, and the schedule that fits those
 * in between the program's allocations.
 *
 * A cycle keeps all that was reachable when it started (Yuasa, 1990): it copies the roots at once,
 * a barrier shades each pointer that is overwritten while it marks, and new objects are born
 * marked.
 */
#ifndef COLLECTORS_INCREMENTAL_H
#define COLLECTORS_INCREMENTAL_H

#include "collectors/tracer.h"

/* The first options of each. */
enum { OPTION_SCHEDULE, OPTION_UTILISATION, OPTION_WINDOW, OPTION_QUANTUM, SCHEDULE_OPTION_COUNT };

#define SCHEDULE_OPTIONS                                                                           \
    {"schedule", {"time", "work"}}, {"utilisation", .least = 1, .most = 99},                       \
        {"window", .least = 100, .most = 10000000},                                                \
    {                                                                                              \
        "quantum", .least = 64, .most = 1 << 30, .is_size = true                                   \
    }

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
    int64_t until_poll; /* bytes of allocation */
    enum cycle_phase phase;
    struct bump_range roots; /* of the snapshot, yet to be shaded */
    const struct cycle *cycle;

    enum pacing schedule;
    uint64_t quantum_bytes;
    double pause_seconds, program_seconds; /* a window is one of each */
    double next_pause, longest_step;
    double debt;               /* of work, in bytes */
    uint64_t cycle_bytes;      /* allocated in this cycle */
    uint64_t most_cycle_bytes; /* and in any */
    uint64_t trigger_bytes;    /* with this little room left, a cycle starts */
};

/* In place of collector_start. The plan's `collect_all` is collect_in_one_pause. */
void incremental_start(struct incremental *incremental, const struct manager_setup *setup,
                       const struct plan *plan, const struct cycle *cycle);
void collect_in_one_pause(struct collector *collector);

/* In place of collect_for_request. */
unsigned incremental_make_room(struct incremental *incremental, unsigned failures);

bool incremental_census(const struct manager *manager, struct census *census);

void poll_schedule(struct incremental *incremental);

/* Marking is done when there is no root and no gray object left. */
void stop_marking(struct incremental *incremental);

const char *schedule_conflict(const uint64_t *chosen, uint64_t usual_quantum);

/* Before each allocation. */
INLINE void pace(struct incremental *incremental, uint64_t bytes)
{
    count_one(incremental->collector.manager.arena, PACE);
    if (unlikely((incremental->until_poll -= (int64_t)bytes) <= 0))
        poll_schedule(incremental);
}

#endif
