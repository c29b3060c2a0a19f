/* The system calls: those that give pages back or move them are logged, and those whose answers
 * would differ from run to run, or from computer to computer, are answered here. */
#include "allocators/real/watcher/watcher.h"

#include <pub_tool_vki.h>

/* Valgrind's own break stops at 8 MB. This one ends where 4-byte references do. */
#define BREAK_START (UINT64_C(16) << 30)
#define BREAK_BYTES (UINT64_C(16) << 30)
#define BILLION UINT64_C(1000000000)

enum {
    ADVICE_DONT_NEED = 4,
    ADVICE_FREE = 8,
    ADVICE_REMOVE = 9,
    ADVICE_HUGE = 14,
    ADVICE_SMALL = 15
};

static Addr program_break = BREAK_START;
static const uint64_t *program_nanoseconds;
static ULong processor_mask[MOST_PROCESSORS / 64];
static SizeT mask_bytes;

void kernel_start(UInt processor_count)
{
    tl_assert(processor_count && processor_count <= MOST_PROCESSORS);
    for (UInt processor = 0; processor < processor_count; processor++)
        processor_mask[processor / 64] |= 1ULL << processor % 64;
    mask_bytes = VG_ROUNDUP(processor_count, 64) / 8;
    reserve_for_program(BREAK_START, BREAK_BYTES);
}

void kernel_set_clock(const uint64_t *nanoseconds)
{
    program_nanoseconds = nanoseconds;
}

/* It starts at a second, since 0 may mean never, and no two readings are equal. */
static uint64_t read_clock(void)
{
    static uint64_t readings;
    return BILLION + readings++ + (program_nanoseconds ? *program_nanoseconds : 0);
}

static void give_back(Addr start, SizeT bytes)
{
    log_kernel_note(NOTE_GIVE_BACK, (UWord[]){start, VG_PGROUNDUP(bytes)});
}

static void note_call(enum call_effect effect, Addr start, SizeT bytes)
{
    log_kernel_note(NOTE_CALL, (UWord[]){effect, start, bytes});
}

static Addr move_break(Addr wanted)
{
    if (wanted - BREAK_START > BREAK_BYTES)
        return program_break;
    note_call(MAPS_ANONYMOUS, program_break, wanted > program_break ? wanted - program_break : 0);
    Addr kept = VG_PGROUNDUP(wanted);
    if (kept < program_break) {
        release_pages(kept, program_break - kept);
        give_back(kept, program_break - kept);
    }
    log_mapping(kept);
    return program_break = wanted;
}

/* A bad address is left for the kernel to refuse. */
static bool answer(Addr buffer, const void *data, SizeT bytes)
{
    bool is_writable = VG_(am_is_valid_for_client)(buffer, bytes, VKI_PROT_WRITE);
    if (is_writable)
        VG_(memcpy)((void *)buffer, data, bytes);
    return is_writable;
}

static bool answer_time(Addr buffer, uint64_t unit)
{
    uint64_t now = read_clock();
    return answer(buffer, (uint64_t[]){now / BILLION, now % BILLION / unit}, 2 * sizeof now);
}

static bool answer_random(Addr buffer, SizeT bytes)
{
    static UInt seed;
    for (SizeT index = 0; index < bytes; index++)
        if (!answer(buffer + index, &(UChar){VG_(random)(&seed) >> 24}, 1))
            return false;
    return true;
}

/* Whether a large object fits must not depend on this computer's memory. A hint at a high address
 * is moved to just below the break, with its low bits as they were. */
static void adjust_mapping(VexGuestAMD64State *registers)
{
    registers->guest_R10 |= VKI_MAP_NORESERVE;
    if (!(registers->guest_R10 & VKI_MAP_FIXED) && registers->guest_RDI >= BREAK_START)
        registers->guest_RDI = BREAK_START / 2 + registers->guest_RDI % (BREAK_START / 2);
}

ULong kernel_intercept(VexGuestAMD64State *registers)
{
    ULong first = registers->guest_RDI, second = registers->guest_RSI;
    ULong result = 0;
    bool answered = true;
    switch (registers->guest_RAX) {
    case __NR_brk:
        result = move_break(first);
        break;
    case __NR_clock_gettime:
        answered = answer_time(second, 1);
        break;
    case __NR_gettimeofday:
        answered = answer_time(first, 1000);
        break;
    case __NR_time:
        result = read_clock() / BILLION;
        answer(first, &result, sizeof result);
        break;
    case __NR_getrandom:
        result = second;
        answered = answer_random(first, second);
        break;
    case __NR_getcpu: /* the first processor, of the first node */
        answer(first, &result, sizeof(UInt));
        answer(second, &result, sizeof(UInt));
        break;
    case __NR_sched_getaffinity:
        result = mask_bytes;
        answered = second >= result && answer(registers->guest_RDX, processor_mask, result);
        break;
    case __NR_mmap:
        adjust_mapping(registers);
        return false;
    default:
        return false;
    }
    if (answered)
        registers->guest_RAX = result;
    return answered;
}

static void note_remapping(Addr to, SizeT bytes, Addr from, SizeT old_bytes)
{
    SizeT kept = VG_PGROUNDUP(SMALLER(bytes, old_bytes));
    log_mapping(to + VG_PGROUNDUP(bytes));
    if (old_bytes > kept)
        give_back(from + kept, old_bytes - kept);
    if (to != from)
        log_kernel_note(NOTE_MOVE, (UWord[]){to, from, kept});
}

/* The caller's own calls, which pass it the script, are none of these. */
static void note_effect(UInt call, const UWord *arguments, Addr result)
{
    bool is_writable = arguments[2] & VKI_PROT_WRITE;
    if (call == __NR_mmap && arguments[3] & VKI_MAP_ANONYMOUS && is_writable)
        note_call(MAPS_ANONYMOUS, result, arguments[1]);
    else if (call == __NR_mprotect && is_writable)
        note_call(MAPS_ANONYMOUS, arguments[0], arguments[1]);
    else if (call == __NR_mremap)
        note_call(MAPS_ANONYMOUS, result, arguments[2]);
    else if (call == __NR_madvise && arguments[2] == ADVICE_HUGE)
        note_call(ADVISES_HUGE_PAGES, arguments[0], arguments[1]);
    else if (call == __NR_madvise && arguments[2] == ADVICE_SMALL)
        note_call(ADVISES_SMALL_PAGES, arguments[0], arguments[1]);
    else if (call == __NR_mmap || call == __NR_munmap || call == __NR_madvise ||
             call == __NR_mprotect)
        note_call(CHANGES_MAPPINGS, 0, 0);
}

/* A thread that ends does this, under any allocator. */
static bool is_release_of_stack(ThreadId thread, UInt call, const UWord *arguments)
{
    Addr top = VG_(thread_get_stack_max)(thread);
    return call == __NR_madvise &&
           top - (arguments[0] + arguments[1]) < VG_(thread_get_stack_size)(thread);
}

void kernel_returned(ThreadId thread, UInt call, UWord *arguments, UInt count, SysRes result)
{
    (void)count;
    if (sr_isError(result))
        return;
    if (thread == watch.watched && !is_release_of_stack(thread, call, arguments))
        note_effect(call, arguments, sr_Res(result));
    if (call == __NR_mmap)
        log_mapping(sr_Res(result) + VG_PGROUNDUP(arguments[1]));
    if (call == __NR_mremap)
        note_remapping(sr_Res(result), arguments[2], arguments[0], arguments[1]);

    bool replaces = call == __NR_mmap && arguments[3] & VKI_MAP_FIXED;
    bool discards =
        call == __NR_madvise && (arguments[2] == ADVICE_DONT_NEED || arguments[2] == ADVICE_FREE ||
                                 arguments[2] == ADVICE_REMOVE);
    if (call == __NR_munmap || replaces || discards)
        give_back(arguments[0], arguments[1]);
}
