/* The Valgrind tool's entry points: its start and end, and the hooks that Valgrind calls.
 *
 * This program links Valgrind's core, which is under the GNU GPL, version 2 or later. */
#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/process.h"
#include "traces/recorder/unseen.h"

#include <pub_tool_options.h>

struct range program_heap;
Bool weakens_soft_references;

static Int ring_descriptor = -1;
static Int socket_descriptor = -1;

static Bool read_option(const HChar *option)
{
    return VG_INT_CLO(option, RING_OPTION, ring_descriptor) ||
           VG_INT_CLO(option, SOCKET_OPTION, socket_descriptor) ||
           VG_BOOL_CLO(option, WEAKEN_OPTION, weakens_soft_references);
}

static void print_usage(void)
{
    VG_(printf)("    run this tool through `heapsim record`\n");
}

static void start(void)
{
    if (ring_descriptor < 0 || socket_descriptor < 0) {
        print_usage();
        VG_(exit)(2);
    }
    emit_open(ring_descriptor, socket_descriptor);
    access_log.next = access_log.records = reserve_table(LOG_ROOM_RECORDS * sizeof(struct access));
    runtime_start();
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word)
{
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    return program_heap.bytes ? instrument_block(block, closure->readdr) : block;
}

static void finish(Int status)
{
    (void)status;
    catch_up();
    const HChar *failure = runtime_finish();
    if (failure) {
        tell(MESSAGE_FAILED, "%s", failure);
        return;
    }
    emit_work();
    emit_unseen_notes();
    report_forks();
    emit_close();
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
}

static void kernel_read(CorePart part, ThreadId thread, const HChar *what, Addr address,
                        SizeT bytes)
{
    (void)what;
    if (part == Vg_CoreSysCall && bytes && in_heap(address)) {
        enter_thread(thread);
        runtime_read(address, bytes);
    }
}

static void kernel_read_text(CorePart part, ThreadId thread, const HChar *what, Addr address)
{
    if (in_heap(address) && VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ))
        kernel_read(part, thread, what, address, VG_(strlen)((const HChar *)address) + 1);
}

static void kernel_write(CorePart part, ThreadId thread, Addr address, SizeT bytes)
{
    if (part == Vg_CoreSysCall && bytes && program_heap.bytes) {
        enter_thread(thread);
        runtime_write(address, bytes);
    }
}

static void before_system_call(ThreadId thread, UInt call, UWord *arguments, UInt count)
{
    (void)thread, (void)count;
    if (call == __NR_munmap && program_heap.bytes)
        sample_unseen_memory();
    process_before_call(call, arguments);
}

static void after_system_call(ThreadId thread, UInt call, UWord *arguments, UInt count,
                              SysRes result)
{
    (void)thread, (void)arguments, (void)count, (void)result;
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
    VG_(track_pre_thread_first_insn)(start_thread);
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
