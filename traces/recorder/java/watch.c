/* What the instrumented VM logs beyond its accesses to the heap, and for which threads. */
#include "traces/recorder/java/watch.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/java/accesses.h"
#include "traces/recorder/java/collections.h"
#include "traces/recorder/java/frames.h"
#include "traces/recorder/mutator.h"

#include <libvex_guest_offsets.h>

enum { POP_FRAME_POINTER = 0x5d, THREAD_NAME_BYTES = 16 };
enum { IN_NATIVE_CODE = 4, BLOCKED = 10 }; /* states of a thread */

#define OFFSET_amd64_CMSTART offsetof(VexGuestAMD64State, guest_CMSTART)
#define OFFSET_amd64_CMLEN offsetof(VexGuestAMD64State, guest_CMLEN)

enum watch watch;

static struct java_thread threads[MAX_THREADS];
static Addr watched_buffer; /* the running thread's buffer_bounds */
static Addr block_start;

/* A thread of the VM's own cannot touch the heap while this says IN_NATIVE_CODE. */
static const Int unknown_state;
static const Int *watched_state = &unknown_state;

static bool works_for_the_vm(void)
{
    static const HChar *const prefixes[] = {"C1 Compiler", "C2 Compiler",    "VM Thread",
                                            "VM Periodic", "Sweeper thread", "Service Thread",
                                            "Monitor Defl"};
    HChar name[THREAD_NAME_BYTES];
    VG_(prctl)(VKI_PR_GET_NAME, (ULong)name, 0, 0, 0);
    for (SizeT index = 0; index < COUNT_OF(prefixes); index++)
        if (VG_STREQN(VG_(strlen)(prefixes[index]), name, prefixes[index]))
            return true;
    return false;
}

static void find_own_record(void)
{
    if (!running)
        return;
    running->thread_list = FIELD(Addr, vm.thread_list, 0);
    running->record = find_java_thread();
    watched_buffer = running->record + vm.buffer;
    watched_state = &unknown_state; /* the old record may be about to go */
}

static void sample_if_due(struct range stack, SizeT coming_bytes)
{
    if (watch == WATCH_PROGRAM && running->record && !collections.is_under_way &&
        allocated_bytes + coming_bytes >= running->sampled_at + SAMPLE_BYTES &&
        sample_frames(running->record, stack))
        running->sampled_at = allocated_bytes;
}

/* A thread that has waited while others allocated has held its locals all that time. */
bool runtime_enter_thread(ThreadId identity)
{
    running = watch == WATCH_NOTHING ? NULL : &threads[identity];
    watched_state = &unknown_state;
    if (watch != WATCH_PROGRAM)
        return false;
    if (!running->record || running->thread_list != FIELD(Addr, vm.thread_list, 0))
        find_own_record();
    watched_buffer = running->record + vm.buffer;
    if (running->record)
        resume_nursery(&running->nursery, FIELD(struct buffer_bounds, watched_buffer, 0));
    Int state = running->record ? FIELD(Int, running->record, vm.thread_state) : 0;
    if (state == IN_NATIVE_CODE || state == BLOCKED) /* in which the VM too may walk the stack */
        sample_if_due(stack_of(identity), 0);
    bool is_vms = works_for_the_vm();
    if (is_vms && running->record)
        watched_state = &FIELD(Int, running->record, vm.thread_state);
    return !running->is_aside && !is_vms;
}

void runtime_exit_thread(ThreadId identity)
{
    watched_state = &unknown_state;
    threads[identity] = (struct java_thread){.early_stores = threads[identity].early_stores};
}

static IRExpr *read_register(struct rewriter *rewriter, Int offset)
{
    return assign(rewriter, IRExpr_Get(offset, Ity_I64));
}

static void discard_block_if(struct rewriter *rewriter, IRExpr *condition)
{
    IRSB *out = rewriter->out;
    addStmtToIRSB(out, IRStmt_Put(OFFSET_amd64_CMSTART, constant(block_start)));
    addStmtToIRSB(out, IRStmt_Put(OFFSET_amd64_CMLEN, constant(1)));
    addStmtToIRSB(
        out, IRStmt_Exit(condition, Ijk_InvalICache, IRConst_U64(block_start), OFFSET_amd64_RIP));
}

/* Most of the VM's code is run only by its compilers, which seldom touch the heap, and by its
 * collector, whose stores alone matter. So a block is rewritten for the thread at hand, and has
 * itself discarded as soon as one that needs more comes to it. */
void runtime_enter_block(struct rewriter *rewriter, Addr start)
{
    block_start = start;
    if (mutator.counts || in_generated_code(start))
        return;
    if (*watched_state == IN_NATIVE_CODE) {
        rewriter->logs = false;
        IRExpr *state =
            assign(rewriter, IRExpr_Load(Iend_LE, Ity_I32, load_word(rewriter, &watched_state)));
        discard_block_if(rewriter, operate(rewriter, Iop_CmpNE32, state,
                                           IRExpr_Const(IRConst_U32(IN_NATIVE_CODE))));
    } else {
        rewriter->logs_only_stores = true;
        rewriter->sketches = watch == WATCH_COLLECTIONS; /* whose pauses are timed */
        IRExpr *counts = assign(rewriter, IRExpr_Load(Iend_LE, Ity_I8, constant(&mutator.counts)));
        discard_block_if(rewriter,
                         operate(rewriter, Iop_CmpNE8, counts, IRExpr_Const(IRConst_U8(0))));
    }
}

static IRExpr *lies_in(struct rewriter *rewriter, IRExpr *address, IRExpr *start, SizeT bytes)
{
    return operate(rewriter, Iop_CmpLT64U, operate(rewriter, Iop_Sub64, address, start),
                   constant(bytes));
}

static void log_progress(struct rewriter *rewriter)
{
    fill_record(rewriter, offsetof(struct access, progress),
                operate(rewriter, Iop_Add64, load_word(rewriter, &access_log.progress),
                        constant(rewriter->uncounted)));
}

/* The stack is gone by the time that the log is drained, so it is walked at once. */
static void log_stack(struct access *store, Addr instruction, Addr stack_pointer,
                      Addr frame_pointer, Addr bytecode_pointer)
{
    store->data[STACK_WORD] =
        walk_stack(instruction, stack_pointer, frame_pointer, bytecode_pointer);
}

/* By the next drain the frames may be gone, so they are sampled at once if that is due or if the
 * object may be a large array. The VM makes the interpreter's arrays, and each buffer's first
 * object. */
static void log_stack_if_class_is_stored(struct access *store, Addr address)
{
    bool follows_header = address % OBJECT_ALIGNMENT == 0 && in_heap(address - KLASS_OFFSET) &&
                          (FIELD(Addr, address, -KLASS_OFFSET) & LOCK_MASK) == UNLOCKED;
    store->data[STACK_WORD] = UNKNOWN_STACK;
    if (!running || !follows_header)
        return;
    store->data[STACK_WORD] = walk_calling_stack(running->record);
    SizeT most_bytes = FIELD(UInt, address, sizeof(UInt)) * sizeof(Long); /* from its length */
    sample_if_due(mutator.stack, most_bytes);
}

static void call_if(struct rewriter *rewriter, IRExpr *guard, void *helper, IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "helper", helper, arguments);
    call->guard = guard;
    addStmtToIRSB(rewriter->out, IRStmt_Dirty(call));
}

/* Generated code keeps its thread in r15: "mov [r15 + OFFSET], REGISTER". */
static bool stores_buffer_top(Addr instruction)
{
    const UChar *code = (const UChar *)instruction;
    return (code[0] & 0xfb) == 0x49 && code[1] == 0x89 && (code[2] & 0xc7) == 0x87 &&
           FIELD(UInt, code, 3) == vm.buffer + offsetof(struct buffer_bounds, top);
}

/* Compiled code says where it is only at calls. The branch that ended the last block is taken if
 * the buffer is full, and leads to the call that then makes the same allocation. */
static Addr slow_path_of(Addr instruction)
{
    enum { LONG_BRANCH = 0x0f, LONG_CONDITIONS = 0x80, SHORT_CONDITIONS = 0x70 };
    const UChar *code = (const UChar *)block_start;
    if (in_range(vm.interpreter, instruction))
        return instruction;
    if (code[-6] == LONG_BRANCH && (code[-5] & 0xf0) == LONG_CONDITIONS)
        return block_start + FIELD(Int, code, -4) + 1;
    return (code[-2] & 0xf0) == SHORT_CONDITIONS ? block_start + (Char)code[-1] + 1 : instruction;
}

/* Null if a store by generated code matters only where it is to the heap. */
static IRExpr *watch_generated_store(struct rewriter *rewriter, IRExpr *address, UInt bytes)
{
    if (bytes == 1)
        return lies_in(rewriter, address, constant(vm.cards.start), vm.cards.bytes);
    if (!stores_buffer_top(rewriter->instruction))
        return NULL;
    IRExpr *always = IRExpr_Const(IRConst_U1(True));
    log_progress(rewriter);
    call_if(rewriter, always, log_stack,
            mkIRExprVec_5(rewriter->record, constant(slow_path_of(rewriter->instruction)),
                          read_register(rewriter, OFFSET_amd64_RSP),
                          read_register(rewriter, OFFSET_amd64_RBP),
                          read_register(rewriter, OFFSET_amd64_R13)));
    return always;
}

/* Likewise for the VM's own code. */
static IRExpr *watch_vm_store(struct rewriter *rewriter, IRExpr *address, UInt bytes,
                              IRExpr *to_heap)
{
    if (bytes == sizeof(UInt) && rewriter->record && !rewriter->logs_only_stores)
        call_if(rewriter, to_heap, log_stack_if_class_is_stored,
                mkIRExprVec_2(rewriter->record, address));
    if (bytes != 1 && bytes != sizeof(Addr) && bytes != sizeof(struct buffer_bounds))
        return NULL;
    log_progress(rewriter);
    return bytes == 1 ? operate(rewriter, Iop_CmpEQ64, address, constant(vm.is_collecting))
                      : lies_in(rewriter, address, load_word(rewriter, &watched_buffer),
                                sizeof(struct buffer_bounds));
}

IRExpr *runtime_wants_store(struct rewriter *rewriter, IRExpr *address, UInt bytes)
{
    IRExpr *to_heap = lies_in_heap(rewriter, address);
    IRExpr *elsewhere = in_generated_code(block_start)
                            ? watch_generated_store(rewriter, address, bytes)
                            : watch_vm_store(rewriter, address, bytes, to_heap);
    return elsewhere ? operate(rewriter, Iop_Or1, to_heap, elsewhere) : to_heap;
}

/* References in the heap are compressed, so a whole address comes from a frame or a handle. Java
 * code reloads only live ones, except where a method restores its caller's frame pointer. */
void runtime_watch_loaded_word(struct rewriter *rewriter, IRExpr *value)
{
    if (in_generated_code(block_start) &&
        FIELD(UChar, rewriter->instruction, 0) != POP_FRAME_POINTER)
        log_access(rewriter, ACCESS_RELOAD, value, sizeof(Addr), lies_in_heap(rewriter, value));
}

/* A thread that attaches itself to the VM may allocate in the same time slice. */
void runtime_watch_swap(struct rewriter *rewriter, const IRCAS *swap, IRExpr *swapped)
{
    if (in_generated_code(block_start) ||
        typeOfIRTemp(rewriter->out->tyenv, swap->oldLo) != Ity_I64)
        return;
    call_if(rewriter,
            operate(rewriter, Iop_And1, swapped,
                    operate(rewriter, Iop_CmpEQ64, swap->addr, constant(vm.thread_list))),
            find_own_record, mkIRExprVec_0());
}
