#include "traces/recorder/process.h"

#include "traces/recorder/connection.h"
#include "traces/recorder/emit.h"
#include "traces/recorder/limits.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/unseen.h"

#include <pub_tool_clientstate.h>

/* In Valgrind's core library, but not in the headers that it installs. */
extern Bool VG_(clo_trace_children);
extern Int VG_(check_executable)(Bool *is_setuid, const HChar *path, Bool allows_setuid);
extern void VG_(discard_translations)(Addr start, ULong bytes, const HChar *reason);

enum window_phase window_phase;

static ULong forks;
static bool is_forked;
static Int child_socket = NO_DESCRIPTOR;
static Word options_before_exec; /* 0 unless an exec is under way */

/* The child's trace starts with all that its parent has sent by now. */
static void before_fork(ThreadId thread)
{
    (void)thread;
    emit_work();
    emit_next_block();
    if (child_socket != NO_DESCRIPTOR) /* left by a fork that failed */
        VG_(close)(child_socket);
    child_socket = ask(MESSAGE_FORK).descriptor;
}

static void after_fork_in_parent(ThreadId thread)
{
    (void)thread;
    forks++;
    if (child_socket != NO_DESCRIPTOR)
        VG_(close)(child_socket);
    child_socket = NO_DESCRIPTOR;
}

static void after_fork_in_child(ThreadId thread)
{
    connect_through(child_socket);
    child_socket = NO_DESCRIPTOR;
    forks = 0;
    is_forked = true;
    emit_open();
    forget_other_threads(thread);
    if (is_measuring())
        runtime_fork();
}

void process_configure(void)
{
    VG_(atfork)(before_fork, after_fork_in_parent, after_fork_in_child);
}

void process_start(Int socket)
{
    connect_through(hide_descriptor(socket));
    emit_open();
    window_phase = ring->phase == IN_WINDOW ? IN_WINDOW : BEFORE_WINDOW;
}

/* Programs that retitle themselves take their arguments to lie end to end, so the name ends where
 * the path did. */
void restore_program_name(ThreadId thread, const HChar *name)
{
    const HChar **first_argument = (const HChar **)VG_(get_SP)(thread) + 1;
    Long spare = (Long)(VG_(strlen)(*first_argument) - VG_(strlen)(name));
    *first_argument = spare < 0 ? name : VG_(strcpy)((HChar *)*first_argument + spare, name);
}

void finish_trace(void)
{
    catch_up();
    if (!is_measuring()) {
        tell(MESSAGE_EMPTY, "the program did not run while the window was open");
    } else if (runtime_finish()) {
        emit_all_work();
        emit_unseen_notes();
        emit_note("forks", forks);
        emit_next_block();
        ask(MESSAGE_COMPLETE);
    }
}

void follow_window(void)
{
    enum window_phase wanted = ring->phase;
    if (LIKELY(wanted <= window_phase) || !runtime_is_ready(wanted))
        return;
    if (window_phase == BEFORE_WINDOW) {
        window_phase = IN_WINDOW;
        runtime_open_window();
    }
    if (wanted == AFTER_WINDOW) {
        finish_trace();
        window_phase = AFTER_WINDOW;
        fall_silent();
        emit_open();
        VG_(clo_trace_children) = False;
    }
    VG_(discard_translations)(VKI_PAGE_SIZE, ~(ULong)0 >> 1, "heapsim");
}

static bool is_exec(UInt call)
{
    return call == __NR_execve || call == __NR_execveat;
}

/* Valgrind gives its own options to the launcher, where the last of each counts. */
static void pass_on(const HChar *format, ...)
{
    enum { OPTION_BYTES = 4096 };
    HChar *option = VG_(malloc)("option", OPTION_BYTES);
    va_list arguments;
    va_start(arguments, format);
    VG_(vsnprintf)(option, OPTION_BYTES, format, arguments);
    va_end(arguments);
    VG_(addToXA)(VG_(args_for_valgrind), &option);
}

static void close_socket_on_exec(bool closes)
{
    system_call(__NR_fcntl, connection_descriptor(), VKI_F_SETFD, closes ? VKI_FD_CLOEXEC : 0, 0);
}

/* Valgrind refuses to run a privileged program, so that one has to go without it. */
static void release_privileged(const HChar *path)
{
    tell(MESSAGE_PROGRAM, "program %s", VG_(basename)(path));
    tell(MESSAGE_UNRECORDED, "it is set-user-ID or has capabilities");
    VG_(clo_trace_children) = False;
}

/* After an exec that succeeds nothing of the tool is left, so the trace has to end first. That
 * scans the whole heap, which is too much for each child that a large program forks only to exec.
 */
static void finish_before_exec(void)
{
    enum { MOST_BYTES_TO_PREPARE_EXEC = 64 << 10 };
    if (is_forked && ring->allocated_bytes <= MOST_BYTES_TO_PREPARE_EXEC)
        tell(MESSAGE_EMPTY, "the process only started another program");
    else
        finish_trace();
}

static void before_exec(const HChar *path, const HChar *const *words, bool is_whole_path)
{
    Bool is_privileged = False;
    if (window_phase == AFTER_WINDOW || !is_readable((Addr)path, 1) ||
        !is_readable((Addr)words, sizeof *words))
        return;
    if (is_whole_path && VG_(check_executable)(&is_privileged, path, False) && !is_privileged)
        return; /* it will fail, as most do in a search of PATH */
    finish_before_exec();
    if (is_privileged) {
        release_privileged(path);
        return;
    }
    options_before_exec = VG_(sizeXA)(VG_(args_for_valgrind));
    pass_on(SOCKET_OPTION "=%d", connection_descriptor());
    pass_on(NAME_OPTION "=%s", is_readable((Addr)*words, 1) ? *words : "");
    pass_on(SOFT_FILES_OPTION "=%lu", file_limits.rlim_cur);
    pass_on(HARD_FILES_OPTION "=%lu", file_limits.rlim_max);
    close_socket_on_exec(false);
}

static void after_failed_exec(void)
{
    if (!options_before_exec)
        return;
    for (XArray *options = VG_(args_for_valgrind); VG_(sizeXA)(options) > options_before_exec;) {
        VG_(free)(*(HChar **)VG_(indexXA)(options, VG_(sizeXA)(options) - 1));
        VG_(dropTailXA)(options, 1);
    }
    options_before_exec = 0;
    close_socket_on_exec(true);
    ask(MESSAGE_RESUMED);
    runtime_resume();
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
    if (is_exec(call)) {
        arguments += call == __NR_execveat;
        before_exec((const HChar *)arguments[0], (const HChar *const *)arguments[1],
                    call == __NR_execve);
    } else if (call == __NR_clone && arguments[0] & VKI_CLONE_THREAD) {
        require_room_for_thread();
    }
}

void process_after_call(UInt call)
{
    if (is_exec(call))
        after_failed_exec();
}
