/* Which pages are in memory: their peaks, their order for paging, and the kernel's work on them. */
#include "sim/machine/inside.h"

#include "support/fail.h"

#include <assert.h>
#include <glib.h>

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
void use_page(struct machine *machine, uint64_t number)
{
    const struct page *page = &machine->pages[number];
    if (!page->touched && !page->is_spare && number < machine->page_count)
        supply_page(machine, number);
    make_recent(machine, number);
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
