#include "traces/recorder/native/kernel.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/native/last_roots.h"
#include "traces/recorder/native/outside.h"
#include "traces/recorder/native/pointers.h"
#include "traces/recorder/process.h"

enum { MAPPING_LOCKED = 0x2000, MAPPING_POPULATE = 0x8000 };
enum { ADVICE_DONT_NEED = 4, ADVICE_REMOVE = 9, ADVICE_FILL_FOR_READS = 22, ADVICE_FILL = 23 };

/* In nanoseconds. A shorter gap is more likely Valgrind's own, as it passes from thread to thread.
 */
enum { SHORTEST_SLEEP = 50000, SHORTEST_WAIT = 1000000 };

static ULong wait_start; /* 0 unless the thread that ran last may be blocked */
static ULong shortest_wait, progress_at_wait;
static bool is_leaving[MAX_THREADS]; /* of its own accord */

static void forget_mapping(Addr start, SizeT bytes)
{
    if (!is_measuring())
        return;
    drop_roots(start, bytes);
    release_outside(start, bytes);
}

static void replace_mapping(Addr start, SizeT bytes, Bool reads, Bool writes, Bool runs, ULong file)
{
    (void)reads, (void)writes, (void)runs, (void)file;
    forget_mapping(start, bytes);
}

static void move_mapping(Addr from, Addr to, SizeT bytes)
{
    if (!is_measuring())
        return;
    drop_roots(to, bytes);
    move_roots(from, to, bytes);
    move_outside(from, to, bytes);
}

void kernel_configure(void)
{
    VG_(track_die_mem_munmap)(forget_mapping);
    VG_(track_die_mem_brk)(forget_mapping);
    VG_(track_new_mem_mmap)(replace_mapping);
    VG_(track_copy_mem_remap)(move_mapping);
}

static ULong nanoseconds_now(void)
{
    struct vki_timespec now;
    system_call(__NR_clock_gettime, VKI_CLOCK_MONOTONIC, (UWord)&now, 0, 0);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* 0 for a call that does not wait. */
static ULong shortest_wait_in(UInt call)
{
    static const uint16_t sleeps[] = {__NR_nanosleep,  __NR_clock_nanosleep, __NR_poll,
                                      __NR_ppoll,      __NR_select,          __NR_pselect6,
                                      __NR_epoll_wait, __NR_epoll_pwait};
    static const uint16_t waits[] = {
        __NR_futex,    __NR_read,       __NR_readv,         __NR_recvfrom,        __NR_recvmsg,
        __NR_recvmmsg, __NR_accept,     __NR_accept4,       __NR_connect,         __NR_wait4,
        __NR_waitid,   __NR_pause,      __NR_rt_sigsuspend, __NR_rt_sigtimedwait, __NR_flock,
        __NR_semop,    __NR_semtimedop, __NR_msgrcv,        __NR_fsync,           __NR_fdatasync};
    for (SizeT index = 0; index < COUNT_OF(sleeps); index++)
        if (call == sleeps[index])
            return SHORTEST_SLEEP;
    for (SizeT index = 0; index < COUNT_OF(waits); index++)
        if (call == waits[index])
            return SHORTEST_WAIT;
    return 0;
}

/* The process has waited only if no thread has run since the call was made. */
static void end_wait(void)
{
    bool was_idle = wait_start && access_log.progress == progress_at_wait;
    ULong waited = was_idle ? nanoseconds_now() - wait_start : 0;
    if (waited && waited >= shortest_wait)
        EMIT(EVENT_WAIT, .number = waited);
    wait_start = 0;
}

void runtime_before_call(ThreadId thread, UInt call)
{
    is_leaving[thread] = call == __NR_exit;
    shortest_wait = is_measuring() ? shortest_wait_in(call) : 0;
    wait_start = shortest_wait ? nanoseconds_now() : 0;
    progress_at_wait = access_log.progress;
}

void runtime_exit_thread(ThreadId thread)
{
    if (!is_leaving[thread]) {
        fix_frames(thread);
    } else if (is_measuring()) {
        enter_thread(thread);
        emit_work();
        EMIT(EVENT_EXIT);
    }
    is_leaving[thread] = false;
}

static void discard(Addr start, SizeT bytes)
{
    struct block *block = block_at(start);
    if (block) {
        bytes = clipped(block, start, bytes);
        forget_pointers_in(block, start, bytes);
        EMIT(EVENT_DISCARD, .object = block->object, .offset = start - block->start,
             .bytes = bytes);
    } else if (!in_heap(start)) {
        forget_mapping(start, bytes);
    }
}

/* The kernel has made a range resident, without changing what it holds. */
static void fill(Addr start, SizeT bytes)
{
    if (block_at(start))
        runtime_write(start, bytes);
    else if (is_readable(start, bytes))
        write_outside(start, bytes);
}

/* MADV_FREE is left out: such pages stay resident until memory is short. */
static void follow_advice(Addr start, SizeT bytes, UWord advice)
{
    if (advice == ADVICE_DONT_NEED || advice == ADVICE_REMOVE)
        discard(start, VG_PGROUNDUP(bytes));
    else if (advice == ADVICE_FILL)
        fill(start, bytes);
    else if (advice == ADVICE_FILL_FOR_READS)
        read_outside(start, bytes);
}

void runtime_after_call(UInt call, const UWord *arguments, SysRes result)
{
    end_wait();
    if (!is_measuring() || sr_isError(result))
        return;
    if (call == __NR_madvise)
        follow_advice(arguments[0], arguments[1], arguments[2]);
    else if (call == __NR_mlock)
        fill(arguments[0], arguments[1]);
    else if (call == __NR_mmap && arguments[3] & (MAPPING_LOCKED | MAPPING_POPULATE))
        fill(sr_Res(result), arguments[1]);
}
