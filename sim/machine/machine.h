/* The memory system under a replay: caches, a prefetcher, a TLB, paging and footprint.
 *
 * Nearly every access hits in all of them, and then only the LRU orders change. So L1 and the TLB
 * keep their lines in place and order them by stamps, and a line is *armed* while it is in L1 and
 * its page is touched, in the TLB, and among the recent pages. To touch an armed line is to stamp
 * its L1 entry, and nothing else. Its page learns of the stamp when the line is disarmed, which
 * happens before anything reads that page's place in an order. */
#ifndef SIM_MACHINE_MACHINE_H
#define SIM_MACHINE_MACHINE_H

#include "sim/machine/cores.h"
#include "sim/machine/huge_pages.h"
#include "sim/machine/lower_levels.h"
#include "sim/machine/page_stack.h"
#include "support/keyed_list.h"
#include "support/prefetcher.h"

/* All that the machine has done for one payer, beyond the hits in L1. */
struct miss_counts {
    uint64_t caches[CACHE_LEVELS];
    uint64_t streamed[CACHE_LEVELS]; /* those of the prefetcher's, which `caches` leaves out */
    uint64_t outside_lines;          /* L1 misses outside the heap, which it also leaves out */
    uint64_t tlb, huge_tlb;          /* on small pages, and within huge ones */
    uint64_t faults;
    uint64_t kernel[KERNEL_TASK_COUNT];
};

struct page {
    uint64_t stamp;
    uint32_t tlb_entry;
    uint16_t armed_lines;
    bool touched : 1;        /* and not given back since */
    bool is_spare : 1;       /* not touched, but in memory because it came with a huge page */
    bool was_read : 1;       /* not touched, but mapped to the page of zeroes */
    bool was_given_back : 1; /* since the machine became warm */
    bool recent; /* touched since the recent pages, if they ever do, last went to the stack */
};

/* The sizes are in pages. */
struct paging_options {
    uint64_t ram;          /* faults at this size are charged; 0 for none */
    uint64_t smallest_ram; /* faults are counted at all sizes from this up; 0 for none */
    bool heap_only;        /* the pages outside the heap take none of that memory */
};

enum { HINT_BITS = 14 };

struct machine {
    /* By a hash of a line: the L1 entry that it may have. The table is small enough for the host's
     * caches, which one with a place for each line of a large heap is not. */
    uint16_t *hints;
    uint64_t *armed;  /* by L1 entry: its line while that is armed, or else NO_LINE */
    uint64_t *stamps; /* by L1 entry. Entries count from 1, here and in the TLB. */
    uint64_t now;
    unsigned line_shift;

    struct miss_counts *payer; /* where misses are counted now */
    struct cache caches[CACHE_LEVELS], tlb;
    uint64_t *tlb_stamps;
    struct prefetcher prefetcher;
    struct other_cores others;
    struct huge_pages huge;
    bool is_flat; /* then the caches see neither frames, page tables nor the kernel's zeroing */

    struct page *pages; /* the heap's, then the program's others, then those of a manager's code */
    uint64_t page_count, outside_count, code_count; /* of each kind */
    uint64_t touched_pages, peak_pages;             /* of the heap */
    uint64_t touched_outside;                       /* of both other kinds */
    uint64_t spare_pages;
    uint64_t peak_resident, outside_at_peak; /* of all kinds; and those outside just then */
    bool pages_heap_only;
    uint64_t ram_pages;
    uint64_t most_recent_pages; /* fewer than this many cannot fault; 0 without paging */
    struct keyed_list recent;   /* the values are the pages */
    struct page_stack stack;
    ARRAY(uint64_t) touches_by_depth;
    bool is_measuring;
    bool is_warm; /* the kernel has supplied all of the heap, but for what is given back from now on
                   */

    struct descents descents;
    uint64_t uncounted[CACHE_LEVELS];
};

/* With a null spec the machine ignores every access, at next to no cost. */
void machine_start(struct machine *machine, const struct machine_spec *spec, uint64_t address_space,
                   uint64_t outside_bytes, struct paging_options paging);
void machine_free(struct machine *machine);

void machine_touch_unarmed(struct machine *machine, uint64_t address);

/* The payers' counts for L2 and L3 lag. Call this before they are read, changed or freed. */
static inline void machine_settle(struct machine *machine)
{
    if (machine->descents.count)
        finish_descents(&machine->descents, machine->caches);
}

/* The upper bits keep apart the starts of spaces, which are all aligned alike. */
static inline uint64_t hint_of(uint64_t line)
{
    return (line + (line >> HINT_BITS)) % (1 << HINT_BITS);
}

/* Returns false if the touch has to be finished with machine_touch_unarmed. */
static inline bool machine_touch_armed(struct machine *machine, uint64_t address)
{
    uint64_t line = address >> machine->line_shift;
    uint64_t entry = machine->hints[hint_of(line)];
    machine->now++;
    if (__builtin_expect(machine->armed[entry] != line, 0))
        return false;
    machine->stamps[entry] = machine->now;
    return true;
}

static inline void machine_touch(struct machine *machine, uint64_t address)
{
    if (!machine_touch_armed(machine, address))
        machine_touch_unarmed(machine, address);
}

/* Touches each line once, going up. `bytes` is not 0. */
static inline void machine_touch_range(struct machine *machine, uint64_t address, uint64_t bytes)
{
    uint64_t end = address + bytes;
    do {
        machine_touch(machine, address);
        address = ((address >> machine->line_shift) + 1) << machine->line_shift;
    } while (address < end);
}

/* Touches the lines of a range that lie on resident pages. The others read as the system's one page
 * of zeroes, which costs a fault to map and nothing after that. */
void machine_read_resident(struct machine *machine, uint64_t address, uint64_t bytes);

/* Uses each page of a range, with no effect on the caches or the TLB. */
void machine_use_pages(struct machine *machine, uint64_t address, uint64_t bytes);

/* The same for a range outside the heap, which lies within the machine's `outside_bytes`. */
void machine_use_outside(struct machine *machine, uint64_t offset, uint64_t bytes);

/* The program's miss in L1, of a line outside the heap. It changes no page's place in memory. */
void machine_miss_outside(struct machine *machine, uint64_t offset);

/* Misses L1 on the first so many lines of a Java VM's own data, in an order that is not prefetched.
 */
void machine_use_vm_lines(struct machine *machine, uint64_t count);

/* Returns the whole pages in a range outside the heap to the operating system. */
void machine_release_outside(struct machine *machine, uint64_t offset, uint64_t bytes);

/* Makes so many more pages of the manager's own code resident. They are outside the heap. */
void machine_add_code(struct machine *machine, uint64_t pages);

/* Returns whole pages of the heap to the operating system. */
void machine_give_back(struct machine *machine, uint64_t address, uint64_t bytes);

/* Gives back the touched pages of one range, and puts their counterparts in another in memory. */
void machine_move_pages(struct machine *machine, uint64_t to, uint64_t from, uint64_t bytes);

/* The heap's pages in memory, with a huge one as one. */
uint64_t machine_frames(const struct machine *machine);

void machine_forget_faults(struct machine *machine);

/* The peaks count from what is resident now. */
void machine_forget_peaks(struct machine *machine);

/* For any memory no smaller than the paging options' smallest. */
uint64_t machine_faults_at(const struct machine *machine, uint64_t ram_pages);

#endif
