#include "traces/recorder/process.h"

#include "traces/recorder/emit.h"

static ULong forks;
static bool is_child;

static void count_fork(ThreadId thread)
{
    (void)thread;
    forks++;
}

static void leave_child_unrecorded(ThreadId thread)
{
    (void)thread;
    is_child = true;
    emit_detach();
}

void process_configure(void)
{
    VG_(atfork)(NULL, count_fork, leave_child_unrecorded);
}

static bool is_exec(UInt call)
{
    return call == __NR_execve || call == __NR_execveat;
}

/* A trace of a wrapper script would pass for a trace of the program that it starts. After a
 * successful exec nothing of the tool is left to say so, so it says so first. */
static void announce_exec(Addr path)
{
    bool readable = VG_(am_is_valid_for_client)(path, 1, VKI_PROT_READ);
    tell(MESSAGE_FAILED, "the program replaced itself by exec; record %s directly",
         readable ? (const HChar *)path : "the new one");
}

/* Valgrind would panic, and print the stack of every thread. It leaves its number 0 unused. */
static void require_room_for_thread(void)
{
    ThreadId thread;
    Addr lowest, highest;
    UInt count = 0;
    for (VG_(thread_stack_reset_iter)(&thread); VG_(thread_stack_next)(&thread, &lowest, &highest);)
        count++;
    if (count >= MAX_THREADS - 1)
        abandon("the program runs more than %d threads at once", MAX_THREADS - 1);
}

void process_before_call(UInt call, const UWord *arguments)
{
    if (is_child)
        return;
    if (is_exec(call))
        announce_exec(arguments[call == __NR_execveat]);
    else if (call == __NR_clone && arguments[0] & VKI_CLONE_THREAD)
        require_room_for_thread();
}

void process_after_call(UInt call)
{
    if (is_exec(call))
        tell(MESSAGE_RESUMED, "the exec failed");
}

void report_forks(void)
{
    emit_note("forks", forks);
    if (forks)
        tell(MESSAGE_WARNING, "the trace leaves out the program's child processes (%llu)", forks);
}
