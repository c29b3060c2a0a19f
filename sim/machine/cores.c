#include "sim/machine/inside.h"

#include <glib.h>

static struct cache empty_like(const struct cache *cache)
{
    return cache_create((struct geometry){cache->sets, cache->ways, 1U << cache->line_shift});
}

static void swap_with_program(struct machine *machine, struct other_core *core)
{
    struct other_core own = *core;
    core->l2 = machine->caches[1];
    core->prefetcher = machine->prefetcher;
    core->hints = machine->hints;
    core->last_line = NO_LINE;
    machine->caches[1] = own.l2;
    machine->prefetcher = own.prefetcher;
    machine->hints = own.hints;
}

void machine_move_to_core(struct machine *machine, unsigned core)
{
    struct other_cores *others = &machine->others;
    if (!machine->page_count || (!core && !others->in_use))
        return;
    machine_settle(machine);
    if (others->in_use)
        swap_with_program(machine, others->in_use);
    while (others->cores.count < core)
        array_push(others->cores,
                   (struct other_core){empty_like(&machine->caches[0]),
                                       empty_like(&machine->caches[1]),
                                       empty_like(&machine->tlb),
                                       {machine->prefetcher.reach, machine->prefetcher.line_shift},
                                       g_new0(uint16_t, 1 << HINT_BITS)});
    others->in_use = core ? &others->cores.items[core - 1] : NULL;
    if (others->in_use)
        swap_with_program(machine, others->in_use);
}

/* The page is disarmed first, or its new stamp would pass to the program's TLB. */
void touch_on_other_core(struct machine *machine, uint64_t address)
{
    struct other_core *core = machine->others.in_use;
    uint64_t number = address >> PAGE_SHIFT, line = address >> machine->line_shift;
    struct page *page = &machine->pages[number];
    if (page->armed_lines)
        disarm_page(machine, number);
    if (!page->recent)
        use_page(machine, number);
    page->stamp = machine->now;
    if (line == core->last_line)
        return;
    core->last_line = line;
    if (core->tlb.sets && !cache_access(&core->tlb, address))
        walk_page_table(machine, number);
    if (!cache_access(&core->l1, address))
        miss_in_heap(machine, address);
}

void other_cores_free(struct other_cores *others)
{
    for (size_t index = 0; index < others->cores.count; index++) {
        struct other_core *core = &others->cores.items[index];
        cache_free(&core->l1);
        cache_free(&core->l2);
        cache_free(&core->tlb);
        g_free(core->hints);
    }
    array_free(others->cores);
}
