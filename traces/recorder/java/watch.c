/* What the instrumented VM logs beyond its accesses to the heap, and for which threads. */
#include "traces/recorder/java/watch.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/java/accesses.h"

enum { POP_FRAME_POINTER = 0x5d, THREAD_NAME_BYTES = 16 };

struct java_thread {
    struct nursery nursery;
    Addr buffer_top; /* the variable */
};

static struct java_thread threads[MAX_THREADS];
static Addr watched_top; /* the running thread's buffer_top */
static bool is_watching;
static bool in_generated_code;

void watch_threads(bool watching)
{
    is_watching = watching;
    running_nursery = NULL;
}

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

bool runtime_enter_thread(ThreadId identity)
{
    if (!is_watching)
        return false;
    struct java_thread *thread = &threads[identity];
    if (!thread->buffer_top && (thread->buffer_top = find_buffer_top())) {
        thread->nursery.top = FIELD(Addr, thread->buffer_top, 0);
        thread->nursery.over_filler = thread->nursery.top != 0;
    }
    running_nursery = &thread->nursery;
    watched_top = thread->buffer_top;
    return !works_for_the_vm();
}

void runtime_exit_thread(ThreadId identity)
{
    threads[identity] = (struct java_thread){0};
}

void runtime_enter_block(struct rewriter *rewriter, Addr start)
{
    (void)rewriter;
    in_generated_code = VG_(am_find_nsegment)(start)->kind == SkAnonC;
}

IRExpr *runtime_wants_store(struct rewriter *rewriter, IRExpr *address, UInt bytes)
{
    IRExpr *to_heap = lies_in_heap(rewriter, address);
    if (bytes != sizeof(Addr))
        return to_heap;
    fill_record(rewriter, offsetof(struct access, progress),
                operate(rewriter, Iop_Add64, load_word(rewriter, &access_log.progress),
                        constant(rewriter->uncounted)));
    return operate(rewriter, Iop_Or1, to_heap,
                   operate(rewriter, Iop_CmpEQ64, address, load_word(rewriter, &watched_top)));
}

/* References in the heap are compressed, so a whole address comes from a frame or a handle. Java
 * code reloads only live ones, except where a method restores its caller's frame pointer. */
void runtime_watch_loaded_word(struct rewriter *rewriter, IRExpr *value)
{
    if (in_generated_code && FIELD(UChar, rewriter->instruction, 0) != POP_FRAME_POINTER)
        log_access(rewriter, ACCESS_RELOAD, value, sizeof(Addr), lies_in_heap(rewriter, value));
}

/* A thread's first allocation takes a buffer, and may come in the time slice that attached it. */
static void find_own_buffer(void)
{
    watched_top = threads[VG_(get_running_tid)()].buffer_top = find_buffer_top();
}

void runtime_watch_swap(struct rewriter *rewriter, const IRCAS *swap, IRExpr *swapped)
{
    if (swap->dataHi || typeOfIRTemp(rewriter->out->tyenv, swap->oldLo) != Ity_I64)
        return;
    IRExpr *takes = operate(rewriter, Iop_And1, swapped,
                            operate(rewriter, Iop_CmpEQ64, swap->addr, constant(vm.heap_top)));
    fill_record(rewriter, offsetof(struct access, data[1]), IRExpr_RdTmp(swap->oldLo));
    /* The swap's own record was not kept, so this one inherits its data and progress. */
    log_access(rewriter, ACCESS_STORE, swap->addr, sizeof(Addr), takes);
    IRDirty *call = unsafeIRDirty_0_N(0, "find_own_buffer", find_own_buffer, mkIRExprVec_0());
    call->guard = takes;
    addStmtToIRSB(rewriter->out, IRStmt_Dirty(call));
}
