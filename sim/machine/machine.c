#include "sim/machine/machine.h"

#include "support/fail.h"

#include <assert.h>
#include <glib.h>

enum { IGNORING_SHIFT = 63 }; /* puts every address in line 0, which then stays armed */

#define PAGE_TABLE_START (UINT64_C(1) << 56) /* beyond all other addresses */

enum { MOST_CODE_PAGES = 1 << 16 };

static uint64_t all_pages(const struct machine *machine)
{
    return machine->page_count ? machine->page_count + machine->outside_count + MOST_CODE_PAGES : 0;
}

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

/* Disarms the page's lines. They are searched for only if the hints have lost some. */
static void disarm_page(struct machine *machine, uint64_t number)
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
    if (is_in_huge_page(&machine->huge, number)) {
        machine->payer->huge_tlb++;
        return;
    }
    machine->payer->tlb++;
    if (!machine->is_flat)
        go_below_l1(machine, PAGE_TABLE_START + number * sizeof(uint64_t), machine->payer->caches);
}

/* A key holds half a stamp, and the sort is stable. */
static void stack_recent_pages(struct machine *machine)
{
    struct keyed *recent = machine->recent.pairs.items;
    size_t count = machine->recent.pairs.count;
    for (size_t index = 0; index < count; index++) {
        disarm_page(machine, recent[index].value);
        machine->pages[recent[index].value].recent = false;
    }
    for (unsigned shift = 0; shift < 64 && machine->now >> shift; shift += 32) {
        for (size_t index = 0; index < count; index++)
            recent[index].key = machine->pages[recent[index].value].stamp >> shift;
        keyed_list_sort(&machine->recent);
    }
    for (size_t index = 0; index < count; index++)
        page_stack_push(&machine->stack, recent[index].value);
    machine->recent.pairs.count = 0;
}

/* The recent pages lie on top of the stack, in an order that no fault depends on. */
static void count_depth(struct machine *machine, uint64_t number)
{
    if (machine->recent.pairs.count == machine->most_recent_pages)
        stack_recent_pages(machine);
    uint64_t depth = page_stack_pull(&machine->stack, number);
    if (depth && machine->is_measuring) { /* a first touch needs a zeroed frame, not the disk */
        depth += machine->recent.pairs.count;
        array_reserve(machine->touches_by_depth, depth + 1);
        machine->touches_by_depth.count = MAX(machine->touches_by_depth.count, depth + 1);
        machine->touches_by_depth.items[depth]++;
        machine->payer->faults += depth > machine->ram_pages;
    }
    keyed_list_add(&machine->recent, 0, number);
}

static bool is_paged(const struct machine *machine, uint64_t number)
{
    return machine->most_recent_pages &&
           (number < machine->page_count || !machine->pages_heap_only);
}

/* The count of resident pages that this one is in. */
static uint64_t *tally_of(struct machine *machine, uint64_t number)
{
    return number < machine->page_count ? &machine->touched_pages : &machine->touched_outside;
}

static void raise_peaks(struct machine *machine)
{
    machine->peak_pages = MAX(machine->peak_pages, machine->touched_pages);
    uint64_t resident = machine->touched_pages + machine->spare_pages + machine->touched_outside;
    if (resident > machine->peak_resident) {
        machine->peak_resident = resident;
        machine->outside_at_peak = machine->touched_outside;
    }
}

static void make_recent(struct machine *machine, uint64_t number)
{
    struct page *page = &machine->pages[number];
    if (is_paged(machine, number))
        count_depth(machine, number);
    if (!page->touched) {
        ++*tally_of(machine, number);
        machine->spare_pages -= page->is_spare;
        raise_peaks(machine);
    }
    page->touched = page->recent = true;
    page->is_spare = page->was_read = false;
}

/* The kernel's price includes these misses. */
static void zero_pages(struct machine *machine, uint64_t first, uint64_t count)
{
    if (machine->is_flat)
        return;
    for (uint64_t offset = 0; offset < count * PAGE_BYTES;
         offset += UINT64_C(1) << machine->caches[1].line_shift)
        go_below_l1(machine, first * PAGE_BYTES + offset, machine->uncounted);
}

static void supply_page(struct machine *machine, uint64_t number)
{
    bool is_fresh = !machine->is_warm || machine->pages[number].was_given_back;
    if (!take_huge_page(&machine->huge, number)) {
        machine->payer->kernel[KERNEL_FIRST_TOUCH] += is_fresh;
        zero_pages(machine, number, is_fresh);
        return;
    }
    uint64_t first = number - number % HUGE_PAGE_PAGES;
    for (uint64_t each = first; each < first + HUGE_PAGE_PAGES; each++)
        machine->pages[each].is_spare = true;
    machine->spare_pages += HUGE_PAGE_PAGES;
    machine->payer->kernel[KERNEL_HUGE_TOUCH] += is_fresh;
    zero_pages(machine, first, is_fresh ? HUGE_PAGE_PAGES : 0);
}

/* The trace itself counts the kernel's work for the pages outside the heap. */
static __attribute__((noinline)) void use_page(struct machine *machine, uint64_t number)
{
    const struct page *page = &machine->pages[number];
    if (!page->touched && !page->is_spare && number < machine->page_count)
        supply_page(machine, number);
    make_recent(machine, number);
}

static inline void miss_first_level(struct machine *machine, uint64_t address)
{
    bool is_streamed = machine->prefetcher.reach && was_prefetched(&machine->prefetcher, address);
    go_below_l1(machine, address, is_streamed ? machine->payer->streamed : machine->payer->caches);
}

void machine_touch_unarmed(struct machine *machine, uint64_t address)
{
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
        machine->payer->caches[0]++;
        miss_first_level(machine, address);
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

/* A page is disarmed first, or its new stamp would pass to its TLB entry. */
static void use_pages(struct machine *machine, uint64_t first, uint64_t end)
{
    assert(end <= all_pages(machine));
    for (uint64_t number = first; number < end; number++) {
        disarm_page(machine, number);
        if (!machine->pages[number].recent)
            use_page(machine, number);
        machine->pages[number].stamp = ++machine->now;
    }
}

void machine_use_pages(struct machine *machine, uint64_t address, uint64_t bytes)
{
    if (machine->page_count && bytes)
        use_pages(machine, address >> PAGE_SHIFT, divide_up(address + bytes, PAGE_BYTES));
}

void machine_use_outside(struct machine *machine, uint64_t offset, uint64_t bytes)
{
    machine_use_pages(machine, machine->page_count * PAGE_BYTES + offset, bytes);
}

void machine_add_code(struct machine *machine, uint64_t pages)
{
    if (pages > MOST_CODE_PAGES - machine->code_count)
        fail("a manager's resident code exceeds the limit of %d pages", MOST_CODE_PAGES);
    machine_use_outside(machine, (machine->outside_count + machine->code_count) * PAGE_BYTES,
                        pages * PAGE_BYTES);
    machine->code_count += pages;
}

static void drop_page(struct machine *machine, uint64_t number)
{
    struct page *page = &machine->pages[number];
    disarm_page(machine, number);
    if (page->touched && is_paged(machine, number)) {
        if (page->recent)
            stack_recent_pages(machine);
        page_stack_give_back(&machine->stack, number);
    }
    *tally_of(machine, number) -= page->touched;
    machine->spare_pages -= page->is_spare;
    page->touched = page->recent = page->is_spare = false;
    page->was_given_back = machine->is_warm;
    note_page_dropped(&machine->huge, number);
}

/* A huge page is freed in one step, unless only a part of it goes. */
static void give_back_pages(struct machine *machine, uint64_t first, uint64_t end)
{
    for (uint64_t number = first, unpaid_end = 0; number < end; number++) {
        struct page *page = &machine->pages[number];
        if (page->was_read)
            page->was_read = false;
        if (!page->touched && !page->is_spare)
            continue;
        machine->payer->kernel[KERNEL_RELEASE] +=
            number < machine->page_count && number >= unpaid_end;
        if (is_in_huge_page(&machine->huge, number) && number + HUGE_PAGE_PAGES <= end &&
            number % HUGE_PAGE_PAGES == 0)
            unpaid_end = number + HUGE_PAGE_PAGES;
        drop_page(machine, number);
    }
}

void machine_give_back(struct machine *machine, uint64_t address, uint64_t bytes)
{
    give_back_pages(machine, address >> PAGE_SHIFT,
                    MIN((address + bytes) >> PAGE_SHIFT, machine->page_count));
}

void machine_release_outside(struct machine *machine, uint64_t offset, uint64_t bytes)
{
    uint64_t end = MIN((offset + bytes) >> PAGE_SHIFT, machine->outside_count);
    give_back_pages(machine, machine->page_count + divide_up(offset, PAGE_BYTES),
                    machine->page_count + end);
}

void machine_move_pages(struct machine *machine, uint64_t to, uint64_t from, uint64_t bytes)
{
    for (uint64_t offset = 0; machine->page_count && offset < bytes; offset += PAGE_BYTES) {
        uint64_t source = (from + offset) >> PAGE_SHIFT, target = (to + offset) >> PAGE_SHIFT;
        if (!machine->pages[source].touched)
            continue;
        drop_page(machine, source);
        if (!machine->pages[target].touched && !machine->pages[target].is_spare)
            note_page_moved_in(&machine->huge, target);
        disarm_page(machine, target);
        if (!machine->pages[target].recent)
            make_recent(machine, target);
        machine->pages[target].stamp = ++machine->now;
    }
}

uint64_t machine_frames(const struct machine *machine)
{
    return machine->touched_pages + machine->spare_pages -
           machine->huge.count * (HUGE_PAGE_PAGES - 1);
}

void machine_forget_faults(struct machine *machine)
{
    array_free(machine->touches_by_depth);
}

void machine_forget_peaks(struct machine *machine)
{
    machine->peak_pages = machine->peak_resident = machine->outside_at_peak = 0;
    raise_peaks(machine);
}

uint64_t machine_faults_at(const struct machine *machine, uint64_t ram_pages)
{
    uint64_t faults = 0;
    for (uint64_t depth = ram_pages + 1; depth < machine->touches_by_depth.count; depth++)
        faults += machine->touches_by_depth.items[depth];
    return faults;
}
