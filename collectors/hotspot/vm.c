#include "collectors/hotspot/vm.h"

enum {
    FULLY_USED_CORES = 8, /* of the rest, five in eight get a thread */
    HEAP_BYTES_PER_WORKER = 43620760,
    LEAST_ACTIVE_WORKERS = 2
};

const char *vm_conflict(struct choices choices)
{
    if (chosen_sizing(choices) != SIZING_FIXED)
        return "it sizes its heap by HotSpot's own rules; for a heap that grows, set xms";
    return NULL;
}

unsigned most_workers(const struct collector *collector, struct choices choices)
{
    unsigned cores = core_count(collector), chosen = option_value(choices, "threads", 0);
    unsigned usual =
        MIN(cores, FULLY_USED_CORES) + (MAX(cores, FULLY_USED_CORES) - FULLY_USED_CORES) * 5 / 8;
    return chosen ? chosen : MIN(usual, MOST_WORKERS);
}

struct crew make_crew(struct collector *collector, struct choices choices, bool is_concurrent)
{
    uint64_t seed = option_value(choices, "seed", 0);
    return (struct crew){collector, 1, is_concurrent, seed ? 4 * seed + 2 * is_concurrent + 1 : 0};
}

void size_crew(struct crew *crew, struct choices choices, uint64_t heap_bytes)
{
    crew->size = most_workers(crew->collector, choices);
    if (!option_value(choices, "threads", 0))
        crew->size = MIN(crew->size, MAX(heap_bytes / HEAP_BYTES_PER_WORKER, LEAST_ACTIVE_WORKERS));
}

void do_vm_work(struct crew *crew, bool is_full, unsigned tasks)
{
    struct mutator *mutator = crew->collector->manager.mutator;
    wake_for_tasks(crew, tasks);
    mutator->charge_vm_work(mutator, is_full);
}

uint64_t initial_heap(const struct collector *collector, struct choices choices)
{
    uint64_t chosen = option_value(choices, "xms", 0);
    return chosen ? MIN(chosen, greatest_heap(collector)) : greatest_heap(collector);
}

void raise_greatest_heap(struct collector *collector)
{
    collector->pool.limit = collector->sizing.most_pages;
    grow_or_give_up(collector);
}

struct clocks clocks_now(struct collector *collector)
{
    struct mutator *mutator = collector->manager.mutator;
    return has_begun(collector) ? mutator->read_clocks(mutator) : (struct clocks){};
}
