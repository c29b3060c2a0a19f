/* The Valgrind tool's entry points: its start and end, and the hooks that Valgrind calls.
 *
 * This program links Valgrind's core, which is under the GNU GPL, version 2 or later. */
#include "traces/recorder/emit.h"
#include "traces/recorder/limits.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/process.h"
#include "traces/recorder/unseen.h"

#include <pub_tool_options.h>

struct range program_heap;

static Int socket_descriptor = -1;
static const HChar *program_name;

/* Options that are only the launcher's pass through. */
static Bool read_option(const HChar *option)
{
    return VG_INT_CLO(option, SOCKET_OPTION, socket_descriptor) ||
           VG_STR_CLO(option, NAME_OPTION, program_name) ||
           VG_INT_CLO(option, SOFT_FILES_OPTION, file_limits.rlim_cur) ||
           VG_INT_CLO(option, HARD_FILES_OPTION, file_limits.rlim_max) ||
           VG_STREQN(sizeof OPTION_PREFIX - 1, option, OPTION_PREFIX);
}

static void print_usage(void)
{
    VG_(printf)("    run this tool through `heapsim record`\n");
}

static void start(void)
{
    if (socket_descriptor < 0) {
        print_usage();
        VG_(exit)(2);
    }
    process_start(socket_descriptor);
    apply_file_limits();
    instrument_open();
    runtime_start();
}

static ULong prepare_system_call(VexGuestAMD64State *registers)
{
    runtime_adjust_call(registers);
    return answer_limit_call(registers);
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word)
{
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    if (program_heap.bytes)
        block = instrument_block(block, closure->readdr);
    intercept_system_call(block, prepare_system_call);
    return block;
}

static void finish(Int status)
{
    (void)status;
    finish_trace();
}

static void before_first_instruction(ThreadId thread)
{
    if (program_name)
        restore_program_name(thread, program_name);
    program_name = NULL;
    start_thread(thread);
}

static void start_running(ThreadId thread, ULong blocks_run)
{
    (void)blocks_run;
    enter_thread(thread);
}

static void stop_running(ThreadId thread, ULong blocks_run)
{
    (void)thread, (void)blocks_run;
    catch_up();
    follow_window();
}

static void kernel_read(CorePart part, ThreadId thread, const HChar *what, Addr address,
                        SizeT bytes)
{
    (void)what;
    if (part == Vg_CoreSysCall && bytes && program_heap.bytes) {
        enter_thread(thread);
        mutator.kernel.copied_bytes += mutator.counts ? bytes : 0;
        runtime_read(address, bytes);
    }
}

static void kernel_read_text(CorePart part, ThreadId thread, const HChar *what, Addr address)
{
    if (in_heap(address) && is_readable(address, 1))
        kernel_read(part, thread, what, address, VG_(strlen)((const HChar *)address) + 1);
}

static void kernel_write(CorePart part, ThreadId thread, Addr address, SizeT bytes)
{
    if (part == Vg_CoreSysCall && bytes && program_heap.bytes) {
        enter_thread(thread);
        mutator.kernel.copied_bytes += mutator.counts ? bytes : 0;
        runtime_write(address, bytes);
    }
}

/* Outside Valgrind, the code that the kernel maps into each process answers these. */
static bool is_answered_in_place(UInt call)
{
    return call == __NR_clock_gettime || call == __NR_gettimeofday || call == __NR_time ||
           call == __NR_getcpu;
}

static void before_system_call(ThreadId thread, UInt call, UWord *arguments, UInt count)
{
    (void)count;
    if (call == __NR_munmap && program_heap.bytes)
        sample_unseen_memory();
    mutator.kernel.calls += mutator.counts && program_heap.bytes && !is_answered_in_place(call);
    runtime_before_call(thread, call);
    process_before_call(call, arguments);
}

static void after_system_call(ThreadId thread, UInt call, UWord *arguments, UInt count,
                              SysRes result)
{
    (void)thread, (void)count;
    runtime_after_call(call, arguments, result);
    process_after_call(call);
}

static void configure(void)
{
    VG_(details_name)("heapsim");
    VG_(details_description)("the recorder of heap traces");
    VG_(details_copyright_author)("Built on Valgrind, which is under the GNU GPL.");
    VG_(details_bug_reports_to)("the heapsim project");
    VG_(details_avg_translation_sizeB)(400);
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_command_line_options)(read_option, print_usage, print_usage);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(track_pre_thread_first_insn)(before_first_instruction);
    VG_(track_pre_thread_ll_exit)(exit_thread);
    VG_(track_start_client_code)(start_running);
    VG_(track_stop_client_code)(stop_running);
    VG_(track_pre_mem_read)(kernel_read);
    VG_(track_pre_mem_read_asciiz)(kernel_read_text);
    VG_(track_post_mem_write)(kernel_write);
    /* Chasing would hide function entries inside blocks, and count instructions that never ran. */
    VG_(clo_vex_control).guest_chase = False;
    process_configure();
    runtime_configure();
}

VG_DETERMINE_INTERFACE_VERSION(configure)
