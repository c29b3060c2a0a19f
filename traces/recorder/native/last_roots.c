#include "traces/recorder/native/last_roots.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/native/outside.h"
#include "traces/recorder/native/pointers.h"
#include "traces/recorder/native/residency.h"

#include <pub_tool_xarray.h>

/* In the order of Valgrind's guest state. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R12 = 12, REGISTERS = 16 };

static struct frames {
    bool is_fixed;
    struct range stack;
    Addr registers[REGISTERS];
} frames[MAX_THREADS];

static XArray *reached; /* the marked blocks, in the order that they were found */
static Word followed;   /* how many of them have had their links followed */
static uint32_t held;

static struct frames frames_now(ThreadId thread)
{
    struct frames now = {.is_fixed = true, .stack = stack_of(thread)};
    VG_(get_shadow_regs_area)(thread, (UChar *)now.registers, 0,
                              offsetof(VexGuestAMD64State, guest_RAX), sizeof now.registers);
    return now;
}

void fix_frames(ThreadId thread)
{
    if (!frames[thread].is_fixed)
        frames[thread] = frames_now(thread);
}

void fix_frames_at_exit(ThreadId thread)
{
    fix_frames(thread);
    for (UInt index = 0; index < R12; index++) /* a call keeps only these */
        if (index != RBX && index != RSP && index != RBP)
            frames[thread].registers[index] = 0;
}

static struct block *reached_block(Word index)
{
    return *(struct block **)VG_(indexXA)(reached, index);
}

static void mark(struct block *block)
{
    if (!block->is_marked)
        VG_(addToXA)(reached, &block);
    block->is_marked = true;
}

static void follow_links(void)
{
    for (; followed < VG_(sizeXA)(reached); followed++)
        visit_link_targets(reached_block(followed), mark);
}

/* A root is a use, so only a block that nothing else reaches gets one. */
ALWAYS_INLINE void consider(Addr word)
{
    struct block *block = block_at(without_tag(word));
    if (LIKELY(!block || block->is_marked))
        return;
    EMIT(EVENT_ROOT, .number = root_slots_made() + held++, .target = block->object);
    mark(block);
    follow_links();
}

static void scan_frames(const struct frames *thread)
{
    for (UInt index = 0; index < REGISTERS; index++)
        consider(thread->registers[index]);
    /* A thread that runs a coroutine has left its own stack at a depth that is not known. */
    Addr lowest = thread->registers[RSP];
    for (Addr place = thread->stack.start + thread->stack.bytes - sizeof place;
         in_range(thread->stack, place) && (place >= lowest || !in_range(thread->stack, lowest));
         place -= sizeof place) {
        if (!is_readable(place, sizeof place))
            return;
        consider(*(Addr *)VG_ROUNDDN(place, sizeof place));
    }
}

static void scan_threads(void)
{
    ThreadId thread;
    Addr lowest, highest;
    for (VG_(thread_stack_reset_iter)(&thread); VG_(thread_stack_next)(&thread, &lowest, &highest);)
        if (!frames[thread].is_fixed) {
            struct frames now = frames_now(thread);
            scan_frames(&now);
        }
    for (thread = 0; thread < MAX_THREADS; thread++)
        if (frames[thread].is_fixed)
            scan_frames(&frames[thread]);
}

/* The trace knows the aligned words, except in coroutines' frames. One that it does not count as a
 * pointer is stale: its block was freed, and another has taken the place. */
static void scan_unaligned(Addr start, SizeT bytes)
{
    typedef Addr loose_word __attribute__((aligned(1)));
    const struct block *holder = block_at(start);
    for (Addr place = start; place + sizeof place <= start + bytes; place++) {
        Addr word = *(const loose_word *)place;
        if (UNLIKELY(is_heap_address(word)) &&
            (place % sizeof place || (holder ? holder->holds_frames : holds_frames_outside(place))))
            consider(word);
    }
}

void emit_last_roots(void)
{
    reached = VG_(newXA)(VG_(malloc), "reached blocks", VG_(free), sizeof(struct block *));
    followed = held = 0;
    visit_root_targets(mark);
    follow_links();
    scan_threads();
    if (VG_(sizeXA)(reached) < allocated_blocks)
        visit_resident_mappings(VKI_PROT_WRITE, scan_unaligned);
    for (Word index = 0; index < VG_(sizeXA)(reached); index++)
        if (VG_(sizeXA)(reached) < allocated_blocks)
            visit_written_parts(reached_block(index), scan_unaligned);
    close_page_table();
    for (Word index = 0; index < VG_(sizeXA)(reached); index++)
        reached_block(index)->is_marked = false;
    VG_(deleteXA)(reached);
}

void withdraw_last_roots(void)
{
    while (held)
        EMIT(EVENT_ROOT, .number = root_slots_made() + --held);
}
