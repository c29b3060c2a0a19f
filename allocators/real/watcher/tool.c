/* The watcher's entry points, and what the recorder's rewriter asks of a tool. */
#include "allocators/real/watcher/watcher.h"
#include "traces/recorder/emit.h"

#include <libvex_guest_offsets.h>
#include <pub_tool_options.h>

enum { MAIN_THREAD = 1 };

struct range program_heap = {CALLER_LIMIT, MAPPED_LIMIT - CALLER_LIMIT};
struct watch watch = {.watched = MAIN_THREAD};

static struct range stacks[MAX_THREADS];
static Int grain; /* 0 if only the objects' addresses are wanted */
static Int processors;
static UInt expected_threads = 1;

void tell(enum message_kind kind, const HChar *format, ...)
{
    (void)kind;
    va_list arguments;
    va_start(arguments, format);
    VG_(vprintf)(format, arguments);
    va_end(arguments);
}

void refuse_library(const HChar *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VG_(vprintf)(format, arguments);
    va_end(arguments);
    VG_(exit)(1);
}

/* The linker puts this in place of Valgrind's reader of line numbers, which nothing here needs. */
void skip_line_numbers(void) __asm__("__wrap_vgModuleLocal_read_debuginfo_dwarf3");

void skip_line_numbers(void)
{
}

static Bool handle_request(ThreadId thread, UWord *arguments, UWord *result)
{
    *result = 0;
    switch (arguments[0]) {
    case REQUEST_SET_CLOCK:
        if (arguments[1] >= CALLER_LIMIT || watch.loader.start < CALLER_LIMIT)
            refuse_library("cannot be measured: this Valgrind has put the caller at %#lx and the "
                           "loader at %#lx, which must lie on either side of %#lx",
                           arguments[1], watch.loader.start, CALLER_LIMIT);
        kernel_set_clock((const uint64_t *)arguments[1]);
        return True;
    case REQUEST_LOOK_AWAY:
        watch.watched = VG_INVALID_THREADID;
        return True;
    case REQUEST_WATCH:
        watch.watched = thread;
        return True;
    case REQUEST_WAIVE:
        watch.instructions = 0;
        return True;
    case REQUEST_EXPECT_THREAD:
        expected_threads++;
        return True;
    case REQUEST_NOTE:
        if (grain && arguments[1] == NOTE_END) /* with no grain, no load is seen */
            variables_finish();
        watch.watched = thread;
        watch.loader.bytes = 0;
        log_caller_note(arguments[1], arguments + 2);
        return True;
    default:
        return False;
    }
}

static void serve_request(UWord *arguments)
{
    drain_log();
    handle_request(watch.running, arguments, &(UWord){0});
}

/* The caller makes a request or two for each call of the library, and a helper serves one in a
 * fraction of the time that Valgrind's scheduler takes. */
static void intercept_request(IRSB *block)
{
    IRExpr *arguments = assign(&(struct rewriter){block}, IRExpr_Get(OFFSET_amd64_RAX, Ity_I64));
    addStmtToIRSB(block, IRStmt_Dirty(unsafeIRDirty_0_N(0, "serve_request", serve_request,
                                                        mkIRExprVec_1(arguments))));
    block->jumpkind = Ijk_Boring;
}

static IRSB *rewrite(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                     const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                     IRType host_word)
{
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    if (grain && in_heap(closure->readdr))
        files_use(closure->readdr);
    if (grain && closure->readdr >= CALLER_LIMIT)
        block = instrument_block(block, closure->readdr);
    if (closure->readdr < CALLER_LIMIT && block->jumpkind == Ijk_ClientReq)
        intercept_request(block);
    intercept_system_call(block, kernel_intercept);
    return block;
}

static void create_thread(ThreadId parent, ThreadId child)
{
    (void)parent, (void)child;
    if (!expected_threads--)
        refuse_library("starts a thread of its own, which would run by this computer's clock and "
                       "not by the program's; turn its background threads off");
}

static void start_thread(ThreadId thread)
{
    Addr bottom = VG_(thread_get_stack_max)(thread) + 1 - VG_(thread_get_stack_size)(thread);
    stacks[thread] = (struct range){bottom, VG_(get_SP)(thread) - bottom};
    if (thread == MAIN_THREAD) {
        const NSegment *code = VG_(am_find_nsegment)(VG_(get_IP)(thread));
        watch.loader = (struct range){code->start, code->end + 1 - code->start};
    }
}

static void enter_code(ThreadId thread, ULong blocks_run)
{
    (void)blocks_run;
    watch.running = thread;
    watch.stack = stacks[thread];
}

/* This comes before every request and system call. */
static void leave_code(ThreadId thread, ULong blocks_run)
{
    (void)thread, (void)blocks_run;
    drain_log();
}

static void ignore_system_call(ThreadId thread, UInt call, UWord *arguments, UInt count)
{
    (void)thread, (void)call, (void)arguments, (void)count;
}

static Bool read_option(const HChar *option)
{
    const HChar *name;
    if (!VG_STR_CLO(option, VARIABLE_OPTION, name))
        return VG_INT_CLO(option, GRAIN_OPTION, grain) ||
               VG_INT_CLO(option, PROCESSORS_OPTION, processors);
    variables_expect(name);
    return True;
}

static void explain(void)
{
    VG_(printf)("    heapsim runs this tool for a manager that is a real library\n");
}

static void open_tool(void)
{
    log_open(grain);
    files_start();
    kernel_start(processors);
}

/* A log with no end is how heapsim knows of a failure. */
static void close_tool(Int status)
{
    (void)status;
}

static void describe_tool(void)
{
    VG_(details_name)("heapsim-watcher");
    VG_(details_description)("the watcher of real allocators");
    VG_(details_copyright_author)("It links Valgrind's core, under the GNU GPL.");
    VG_(details_bug_reports_to)("heapsim's maintainers");
    VG_(basic_tool_funcs)(open_tool, rewrite, close_tool);
    VG_(needs_command_line_options)(read_option, explain, explain);
    VG_(needs_client_requests)(handle_request);
    VG_(needs_syscall_wrapper)(ignore_system_call, kernel_returned);
    VG_(track_pre_thread_ll_create)(create_thread);
    VG_(track_pre_thread_first_insn)(start_thread);
    VG_(track_start_client_code)(enter_code);
    VG_(track_stop_client_code)(leave_code);
    VG_(clo_vex_control).guest_chase = False; /* so a block is all the caller's, or none of it */
}

VG_DETERMINE_INTERFACE_VERSION(describe_tool)
