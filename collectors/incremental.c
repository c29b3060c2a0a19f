/* By time, after Bacon, Cheng and Rajan (2003): each pause is at most its share of a window, and
 * the program has the rest before the next. By work, after Siebert: each byte allocated pays for
 * twice the heap over its free part, which ends a cycle before memory does.
 *
 * A request that fails finishes the cycle in one pause, and so misses a deadline. Left out: a pause
 * can start only at an allocation. */
#include "collectors/incremental.h"

enum { POLL_BYTES = 2048, SHORTEST_MARGIN_SHARE = 8 };

static double now(struct incremental *incremental)
{
    struct mutator *mutator = incremental->collector.manager.mutator;
    return incremental->schedule == SCHEDULE_TIME ? mutator->read_clocks(mutator).elapsed : 0;
}

static uint64_t room_bytes(const struct incremental *incremental)
{
    return MAX(pool_room(&incremental->collector.pool), 0) * PAGE_BYTES;
}

static void start_cycle(struct incremental *incremental)
{
    invariant(incremental->phase == IDLE);
    incremental->collector.pages_before = incremental->collector.pool.used;
    take_snapshot(&incremental->collector.manager, &incremental->snapshot);
    incremental->collector.survivors = (struct amount){0};
    incremental->phase = MARKING;
    incremental->cycle_bytes = 0;
    incremental->cycle->start(incremental);
}

void stop_marking(struct incremental *incremental)
{
    incremental->phase = SWEEPING;
    drop_snapshot(&incremental->snapshot);
    finish_collection(&incremental->collector);
}

static uint64_t step(struct incremental *incremental)
{
    count_one(incremental->collector.manager.arena, PACE_STEP);
    return incremental->cycle->step(incremental);
}

/* The next cycle starts in time for half as much again as the busiest has seen allocated, and no
 * later than with a third of the room left. */
static void plan_next_cycle(struct incremental *incremental)
{
    incremental->most_cycle_bytes = MAX(incremental->most_cycle_bytes, incremental->cycle_bytes);
    incremental->trigger_bytes =
        MAX(incremental->most_cycle_bytes * 3 / 2,
            room_bytes(incremental) / (incremental->most_cycle_bytes ? 3 : 2));
    incremental->debt = 0;
}

static void finish_cycle(struct incremental *incremental)
{
    while (incremental->phase != IDLE)
        step(incremental);
    if (incremental->cycle->end_increment)
        incremental->cycle->end_increment(incremental);
}

void collect_in_one_pause(struct collector *collector)
{
    start_cycle((struct incremental *)collector);
    finish_cycle((struct incremental *)collector);
}

/* Makes steps until the pause has only time left for twice the longest step so far. */
static void work_for_time(struct incremental *incremental, double start)
{
    double deadline = start + incremental->pause_seconds;
    for (double before = now(incremental), after; incremental->phase != IDLE; before = after) {
        step(incremental);
        after = now(incremental);
        incremental->longest_step = MAX(incremental->longest_step, after - before);
        double margin =
            CLAMP(2 * incremental->longest_step, incremental->pause_seconds / SHORTEST_MARGIN_SHARE,
                  incremental->pause_seconds / 2);
        if (after + margin >= deadline)
            return;
    }
}

static void end_pause(struct incremental *incremental, const char *kind)
{
    struct collector *collector = &incremental->collector;
    if (incremental->phase != IDLE) {
        collector->manager.mutator->resume(collector->manager.mutator, NULL);
        return;
    }
    end_collection(collector, (struct collection){kind, .is_incremental = true});
    if (SIMULATED) { /* after the pause, whose length leaves no room for this */
        prepare_references(collector, true);
        process_references(collector);
    }
    plan_next_cycle(incremental);
}

static void make_increment(struct incremental *incremental, double start)
{
    struct mutator *mutator = incremental->collector.manager.mutator;
    mutator->pause(mutator);
    if (incremental->phase == IDLE)
        start_cycle(incremental);
    if (incremental->schedule == SCHEDULE_TIME)
        work_for_time(incremental, start);
    while (incremental->debt > 0 && incremental->phase != IDLE)
        incremental->debt -= (double)step(incremental);
    if (incremental->cycle->end_increment)
        incremental->cycle->end_increment(incremental);
    end_pause(incremental, "incremental");

    double end = now(incremental);
    mutator->missed_deadlines += end - start > incremental->pause_seconds;
    incremental->next_pause = end + incremental->program_seconds;
}

/* The warm-up collects only in single pauses, so that the starting heap does not depend on time. */
void poll_schedule(struct incremental *incremental)
{
    struct collector *collector = &incremental->collector;
    bool is_timed = incremental->schedule == SCHEDULE_TIME;
    uint64_t allocated = incremental->quantum_bytes - incremental->until_poll;
    uint64_t coming = -incremental->until_poll;
    incremental->until_poll = (int64_t)incremental->quantum_bytes;
    bool is_due = incremental->phase != IDLE ||
                  room_bytes(incremental) <= incremental->trigger_bytes + coming ||
                  (incremental->cycle->is_continuous && !is_timed);
    if (!is_due || !has_begun(collector))
        return;
    incremental->cycle_bytes += allocated;
    if (!is_timed) {
        double free_bytes =
            (double)(room_bytes(incremental) + reusable_bytes(collector) + PAGE_BYTES);
        incremental->debt +=
            2 * (double)allocated * (double)collector->pool.limit * PAGE_BYTES / free_bytes;
    }
    double start = now(incremental);
    if (is_timed ? start >= incremental->next_pause : incremental->debt > 0)
        make_increment(incremental, start);
}

unsigned force_cycle(struct collector *collector, unsigned failures)
{
    struct incremental *incremental = (struct incremental *)collector;
    if (has_begun(collector) && collector->pool.limit < collector->sizing.most_pages) {
        grow_or_give_up(collector); /* a heap that may grow has no need to miss a deadline */
        return failures;
    }
    collector->manager.mutator->missed_deadlines += has_begun(collector);
    if (incremental->phase == IDLE) {
        failures = collect_when_full(collector, failures);
        plan_next_cycle(incremental);
    } else {
        collector->manager.mutator->pause(collector->manager.mutator);
        finish_cycle(incremental);
        end_pause(incremental, "forced");
    }
    incremental->next_pause = now(incremental) + incremental->program_seconds;
    return failures;
}

/* Once the sweep has started, the heap no longer holds all the garbage that the accounts do. */
static bool take_census(const struct manager *manager, struct census *census)
{
    return ((const struct incremental *)manager)->phase <= MARKING &&
           collector_census(manager, census);
}

static void begin(struct manager *manager)
{
    collector_begin(manager);
    plan_next_cycle((struct incremental *)manager);
    ((struct incremental *)manager)->next_pause = 0;
}

void incremental_start(struct incremental *incremental, const struct manager_setup *setup,
                       const struct cycle *cycle)
{
    struct choices choices = choices_of(setup->type);
    double window = (double)option_value(choices, "window", USUAL_WINDOW) / 1e6;
    incremental->collector.manager.begin = begin;
    incremental->collector.manager.take_census = take_census;
    incremental->cycle = cycle;
    incremental->schedule = option_value(choices, "schedule", SCHEDULE_TIME);
    incremental->program_seconds =
        window * (double)option_value(choices, "utilisation", USUAL_UTILISATION) / 100;
    incremental->pause_seconds = window - incremental->program_seconds;
    incremental->quantum_bytes = incremental->schedule == SCHEDULE_TIME
                                     ? POLL_BYTES
                                     : option_value(choices, "quantum", POLL_BYTES);
    incremental->until_poll = (int64_t)incremental->quantum_bytes;
    plan_next_cycle(incremental);
}

bool is_scheduled_by_time(struct choices choices)
{
    return option_value(choices, "schedule", SCHEDULE_TIME) == SCHEDULE_TIME;
}

const char *schedule_conflict(struct choices choices, uint64_t usual_quantum)
{
    if (is_scheduled_by_time(choices))
        return option_value(choices, "quantum", POLL_BYTES) != usual_quantum
                   ? "quantum goes with schedule=work"
                   : NULL;
    bool is_usual = option_value(choices, "utilisation", USUAL_UTILISATION) == USUAL_UTILISATION &&
                    option_value(choices, "window", USUAL_WINDOW) == USUAL_WINDOW;
    return is_usual ? NULL : "utilisation and window go with schedule=time";
}
