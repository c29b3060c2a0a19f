/* The caches and the TLB. */
#include "sim/machine/inside.h"

#include "support/fail.h"

#include <glib.h>

enum { IGNORING_SHIFT = 63 }; /* puts every address in line 0, which then stays armed */

/* Beyond all other addresses. */
constexpr uint64_t PAGE_TABLE_START = UINT64_C(1) << 56;
constexpr uint64_t VM_DATA_START = UINT64_C(1) << 57;

static uint64_t *create_by_entry(const struct cache *cache, uint64_t value)
{
    size_t count = 1 + (size_t)cache->sets * cache->ways;
    uint64_t *values = g_new(uint64_t, count);
    while (count--)
        values[count] = value;
    return values;
}

void machine_start(struct machine *machine, const struct machine_spec *spec, uint64_t address_space,
                   uint64_t outside_bytes, struct paging_options paging)
{
    static const struct machine_spec ignoring = {.caches = {{1, 1, 1}}};
    bool ignores = !spec;
    spec = ignores ? &ignoring : spec;
    *machine = (struct machine){.tlb = cache_create(spec->tlb),
                                .is_measuring = true,
                                .prefetcher.reach = (int64_t)spec->prefetch_lines,
                                .is_flat = is_flat(spec),
                                .page_count = ignores ? 0 : divide_up(address_space, PAGE_BYTES),
                                .outside_count = ignores ? 0 : divide_up(outside_bytes, PAGE_BYTES),
                                .pages_heap_only = paging.heap_only,
                                .ram_pages = paging.ram ? paging.ram : UINT64_MAX};
    if (machine->page_count >> 31)
        fail("the run needs more than the limit of 8 TB of simulated addresses");
    if (paging.ram || paging.smallest_ram)
        machine->most_recent_pages =
            MIN(machine->ram_pages, paging.smallest_ram ? paging.smallest_ram : UINT64_MAX);
    for (int level = 0; level < CACHE_LEVELS; level++)
        machine->caches[level] = cache_create(spec->caches[level]);
    machine->prefetcher.line_shift = machine->caches[1].line_shift;
    machine->huge = huge_pages_create(spec->huge_pages, machine->page_count);
    machine->stamps = create_by_entry(&machine->caches[0], 0);
    machine->tlb_stamps = create_by_entry(&machine->tlb, 0);
    machine->line_shift = ignores ? IGNORING_SHIFT : machine->caches[0].line_shift;
    machine->hints = g_new0(uint16_t, 1 << HINT_BITS);
    machine->armed = create_by_entry(&machine->caches[0], NO_LINE);
    machine->armed[0] = ignores ? 0 : NO_LINE;
    machine->pages = memory_reserve(all_pages(machine) * sizeof *machine->pages);
    machine->stack.places = memory_reserve(all_pages(machine) * sizeof(uint32_t));
}

void machine_free(struct machine *machine)
{
    for (int level = 0; level < CACHE_LEVELS; level++)
        cache_free(&machine->caches[level]);
    cache_free(&machine->tlb);
    other_cores_free(&machine->others);
    huge_pages_free(&machine->huge);
    g_free(machine->stamps);
    g_free(machine->tlb_stamps);
    g_free(machine->hints);
    g_free(machine->armed);
    memory_release(machine->pages, all_pages(machine) * sizeof *machine->pages);
    memory_release(machine->stack.places, all_pages(machine) * sizeof(uint32_t));
    page_stack_free(&machine->stack);
    keyed_list_free(&machine->recent);
    array_free(machine->touches_by_depth);
}

static inline void disarm_entry(struct machine *machine, uint32_t entry)
{
    uint64_t line = machine->armed[entry];
    if (line == NO_LINE)
        return;
    struct page *page = &machine->pages[line >> (PAGE_SHIFT - machine->line_shift)];
    page->stamp = MAX(page->stamp, machine->stamps[entry]);
    machine->tlb_stamps[page->tlb_entry] = page->stamp;
    page->armed_lines--;
    machine->armed[entry] = NO_LINE;
}

/* The lines are searched for only if the hints have lost some. */
void disarm_page(struct machine *machine, uint64_t number)
{
    const struct cache *cache = &machine->caches[0];
    const struct page *page = &machine->pages[number];
    uint64_t first = number << (PAGE_SHIFT - machine->line_shift);
    uint64_t end = first + (PAGE_BYTES >> machine->line_shift);
    for (uint64_t line = first; page->armed_lines && line < end; line++)
        if (machine->armed[machine->hints[hint_of(line)]] == line)
            disarm_entry(machine, machine->hints[hint_of(line)]);
    for (uint64_t line = first; page->armed_lines; line++)
        for (uint32_t entry = 1 + cache_set(cache, line), left = cache->ways; left--; entry++)
            if (machine->armed[entry] == line)
                disarm_entry(machine, entry);
}

/* The entry that holds the line, or else the one of its set with the oldest stamp. Which it is
 * cannot be predicted, so the way rides in the low bits of a minimum, with no branch. Stamps stay
 * below 2^47. */
static inline uint32_t choose_entry(const struct cache *cache, const uint64_t *stamps,
                                    uint64_t line)
{
    uint32_t set = cache_set(cache, line);
    const uint64_t *lines = cache->lines + set;
    uint64_t least = UINT64_MAX;
    stamps += 1 + set;
#pragma GCC unroll 4
    for (uint64_t way = 0; way < cache->ways; way++)
        least = MIN(least, (((stamps[way] + 1) << 16) & -(uint64_t)(lines[way] != line)) | way);
    return 1 + set + (uint16_t)least;
}

/* L2 and L3 go by physical addresses, and the kernel's choice of frames scatters what a manager has
 * aligned. Each step here is reversible, so no two pages share a frame. */
static inline uint64_t physical(const struct machine *machine, uint64_t address)
{
    constexpr uint64_t frame_mask = UINT64_MAX >> (PAGE_SHIFT + 1);
    uint64_t frame = (address >> PAGE_SHIFT) * UINT64_C(0x9e3779b97f4a7c15) & frame_mask;
    return machine->is_flat ? address : (frame ^ frame >> 29) << PAGE_SHIFT | address % PAGE_BYTES;
}

static inline void go_below_l1(struct machine *machine, uint64_t address, uint64_t *misses)
{
    start_descent(&machine->descents, machine->caches,
                  (struct descent){physical(machine, address), misses});
}

static __attribute__((noinline)) void fill_tlb(struct machine *machine, uint64_t number)
{
    uint32_t entry;
    uint64_t victim;
    for (;;) {
        entry = choose_entry(&machine->tlb, machine->tlb_stamps, number);
        victim = machine->tlb.lines[entry - 1];
        if (victim == NO_LINE || !machine->pages[victim].armed_lines)
            break;
        disarm_page(machine, victim); /* it may be more recent than its stamp says */
    }
    if (victim != NO_LINE)
        machine->pages[victim].tlb_entry = 0;
    machine->tlb.lines[entry - 1] = number;
    machine->pages[number].tlb_entry = entry;
    walk_page_table(machine, number);
}

void walk_page_table(struct machine *machine, uint64_t number)
{
    if (is_in_huge_page(&machine->huge, number)) {
        machine->payer->huge_tlb++;
        return;
    }
    machine->payer->tlb++;
    if (!machine->is_flat)
        go_below_l1(machine, PAGE_TABLE_START + number * sizeof(uint64_t), machine->payer->caches);
}

/* The kernel's price includes these misses. */
void zero_pages(struct machine *machine, uint64_t first, uint64_t count)
{
    if (machine->is_flat)
        return;
    for (uint64_t offset = 0; offset < count * PAGE_BYTES;
         offset += UINT64_C(1) << machine->caches[1].line_shift)
        go_below_l1(machine, first * PAGE_BYTES + offset, machine->uncounted);
}

static inline void miss_first_level(struct machine *machine, uint64_t address)
{
    bool is_streamed = machine->prefetcher.reach && was_prefetched(&machine->prefetcher, address);
    go_below_l1(machine, address, is_streamed ? machine->payer->streamed : machine->payer->caches);
}

void miss_in_heap(struct machine *machine, uint64_t address)
{
    machine->payer->caches[0]++;
    miss_first_level(machine, address);
}

void machine_touch_unarmed(struct machine *machine, uint64_t address)
{
    if (__builtin_expect(machine->others.in_use != NULL, 0)) {
        touch_on_other_core(machine, address);
        return;
    }
    uint64_t number = address >> PAGE_SHIFT;
    struct page *page = &machine->pages[number];
    if (!page->recent)
        use_page(machine, number);
    if (machine->tlb.sets && !page->tlb_entry)
        fill_tlb(machine, number);

    uint64_t line = address >> machine->line_shift;
    uint32_t entry = choose_entry(&machine->caches[0], machine->stamps, line);
    disarm_entry(machine, entry); /* the victim, or this line if only its hint was lost */
    machine->stamps[entry] = page->stamp = machine->tlb_stamps[page->tlb_entry] = machine->now;
    machine->hints[hint_of(line)] = entry; /* past 65,535 entries some hints are always wrong */
    machine->armed[entry] = line;
    page->armed_lines++;
    if (machine->caches[0].lines[entry - 1] != line) {
        machine->caches[0].lines[entry - 1] = line;
        miss_in_heap(machine, address);
    }
}

void machine_read_resident(struct machine *machine, uint64_t address, uint64_t bytes)
{
    for (uint64_t end = address + bytes, next; machine->page_count && address < end;
         address = next) {
        next = MIN(align_up(address + 1, PAGE_BYTES), end);
        struct page *page = &machine->pages[address >> PAGE_SHIFT];
        if (page->touched) {
            machine_touch_range(machine, address, next - address);
        } else if (!page->was_read && !page->is_spare) {
            page->was_read = true;
            machine->payer->kernel[KERNEL_READ_FAULT]++;
        }
    }
}

void machine_miss_outside(struct machine *machine, uint64_t offset)
{
    uint64_t address = machine->page_count * PAGE_BYTES + offset;
    const struct page *page = &machine->pages[address >> PAGE_SHIFT];
    if (machine->tlb.sets && !page->tlb_entry)
        fill_tlb(machine, address >> PAGE_SHIFT);
    machine->tlb_stamps[page->tlb_entry] = ++machine->now;
    machine->payer->outside_lines++;
    miss_first_level(machine, address);
}

void machine_use_vm_lines(struct machine *machine, uint64_t count)
{
    machine->payer->outside_lines += count;
    for (uint64_t line = 0; line < count; line++)
        go_below_l1(machine, VM_DATA_START + (line << machine->line_shift), machine->payer->caches);
}
