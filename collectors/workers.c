/* The gray stack in the arena is that of the worker whose turn it is. Between turns its entries
 * wait on the host, and moving them there and back causes no traffic. */
#include "collectors/workers.h"

enum { TURN_EFFORT = 8 << 10, RESUMED_ENTRIES = 16 };

unsigned core_count(const struct collector *collector)
{
    const struct machine_spec *spec = collector->manager.arena->spec;
    return spec ? MAX((unsigned)spec->cores, 1) : 1;
}

static size_t waiting_at(const struct worker *worker)
{
    return worker->gray.count - worker->stolen;
}

BOOKKEEPING void put_back(struct collector *collector, uint64_t entry)
{
    *(raw64 *)(collector->manager.arena->memory + bump_force(&collector->gray, WORD_BYTES)) = entry;
}

BOOKKEEPING bool resume_own(struct collector *collector, struct worker *worker)
{
    size_t count = MIN(waiting_at(worker), RESUMED_ENTRIES);
    worker->gray.count -= count;
    for (size_t index = 0; index < count; index++)
        put_back(collector, worker->gray.items[worker->gray.count + index]);
    if (!waiting_at(worker))
        worker->gray.count = worker->stolen = 0;
    return count;
}

BOOKKEEPING void set_aside(struct collector *collector, struct worker *worker)
{
    struct bump_range *gray = &collector->gray;
    for (address entry = gray->region.base; entry < gray->cursor; entry += WORD_BYTES)
        array_push(worker->gray, peek64(collector->manager.arena, entry));
    gray->cursor = gray->region.base;
}

/* Takes the oldest entry of the worker that has most. A worker keeps its last, which it would have
 * taken before a thief could. */
static bool steal(struct crew *crew)
{
    struct worker *victim = crew->workers;
    for (unsigned index = 1; index < crew->size; index++)
        if (waiting_at(&crew->workers[index]) > waiting_at(victim))
            victim = &crew->workers[index];
    if (waiting_at(victim) < 2)
        return false;
    put_back(crew->collector, victim->gray.items[victim->stolen++]);
    return true;
}

/* Returns the effort that it spent. */
static uint64_t take_turn(struct crew *crew, struct worker *worker, const struct job *job,
                          bool *has_tasks)
{
    struct collector *collector = crew->collector;
    uint64_t allowed = crew->chance ? 1 + next_random(&crew->chance, TURN_EFFORT) : TURN_EFFORT;
    uint64_t spent = 0;
    while (spent < allowed) {
        if (job->follow && (!is_empty(&collector->gray) || resume_own(collector, worker))) {
            spent += job->follow(collector, allowed - spent);
        } else if (*has_tasks) {
            uint64_t effort = job->start_task(collector);
            *has_tasks = effort;
            spent += effort;
        } else if (!job->follow || !steal(crew)) {
            break;
        }
    }
    set_aside(collector, worker);
    return spent;
}

/* The worker that is furthest behind, or null. With `is_busy`, of those that have gray objects. */
static struct worker *find_laggard(struct crew *crew, bool is_busy)
{
    struct worker *laggard = NULL;
    for (struct worker *each = crew->workers; each < crew->workers + crew->size; each++)
        if ((!is_busy || waiting_at(each)) && (!laggard || each->clock < laggard->clock))
            laggard = each;
    return laggard;
}

/* The cores from this one up are the crew's. */
static unsigned first_core(const struct crew *crew)
{
    return crew->is_concurrent && core_count(crew->collector) > 1;
}

static void move_to_core(struct collector *collector, unsigned core)
{
    if (SIMULATED)
        machine_move_to_core(&collector->manager.arena->machine, core);
}

void wake_for_tasks(struct crew *crew, unsigned count)
{
    if (SIMULATED && !crew->is_concurrent)
        crew->collector->manager.arena->machine.payer->kernel[KERNEL_WAKE] += count;
}

void start_divided_work(struct crew *crew)
{
    struct mutator *mutator = crew->collector->manager.mutator;
    wake_for_tasks(crew, 1);
    mutator->start_shared_work(mutator);
}

/* The busiest worker did `share` of the work. Returns the seconds that the crew took. */
static double end_work(struct crew *crew, double share)
{
    struct mutator *mutator = crew->collector->manager.mutator;
    share = MAX(share, 1.0 / (core_count(crew->collector) - first_core(crew)));
    return share * mutator->end_shared_work(mutator, first_core(crew) ? 0 : share);
}

void end_divided_work(struct crew *crew, uint64_t pieces)
{
    pieces = MAX(pieces, 1);
    end_work(crew, (double)divide_up(pieces, crew->size) / (double)pieces);
}

struct progress work_on(struct crew *crew, const struct job *job, uint64_t allowed)
{
    struct collector *collector = crew->collector;
    unsigned first = first_core(crew), cores = core_count(collector) - first;
    uint64_t total = 0, span = 0;
    bool has_tasks = job->start_task;
    invariant(is_empty(&collector->gray));
    for (unsigned index = 0; index < crew->size; index++)
        crew->workers[index].clock = 0;
    start_divided_work(crew);
    for (struct worker *worker; (worker = find_laggard(crew, false)) && worker->clock < allowed;) {
        move_to_core(collector, first + (unsigned)(worker - crew->workers) % cores);
        uint64_t spent = take_turn(crew, worker, job, &has_tasks);
        total += spent;
        worker->clock += spent;
        span = spent ? MAX(span, worker->clock) : span;
        if (spent)
            continue;
        const struct worker *busy = job->follow ? find_laggard(crew, true) : NULL;
        if (!busy)
            break;
        worker->clock = busy->clock + 1; /* it waits for that one's next turn */
    }
    move_to_core(collector, 0);
    return (struct progress){!has_tasks && !(job->follow && find_laggard(crew, true)),
                             end_work(crew, span < total ? (double)span / (double)total : 1)};
}

void dismiss(struct crew *crew)
{
    for (struct worker *each = crew->workers; each < crew->workers + MOST_WORKERS; each++) {
        array_free(each->gray);
        each->stolen = 0;
    }
}
