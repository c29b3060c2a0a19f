#include "traces/recorder/instrument.h"

#include "traces/recorder/core/flow.h"
#include "traces/recorder/core/sketch.h"
#include "traces/recorder/runtime.h"

#include <libvex_guest_offsets.h>

#define ONE_ACCESS (UINT64_C(1) << 32)

struct access_log access_log;

void instrument_open(void)
{
    access_log.next = access_log.records = reserve_table(LOG_ROOM_RECORDS * sizeof(struct access));
    sketches_open();
}

IRExpr *assign(struct rewriter *rewriter, IRExpr *expression)
{
    IRTypeEnv *types = rewriter->out->tyenv;
    IRTemp temporary = newIRTemp(types, typeOfIRExpr(types, expression));
    addStmtToIRSB(rewriter->out, IRStmt_WrTmp(temporary, expression));
    return IRExpr_RdTmp(temporary);
}

IRExpr *operate(struct rewriter *rewriter, IROp operation, IRExpr *left, IRExpr *right)
{
    return assign(rewriter, IRExpr_Binop(operation, left, right));
}

IRExpr *load_word(struct rewriter *rewriter, const void *variable)
{
    return assign(rewriter, IRExpr_Load(Iend_LE, Ity_I64, constant(variable)));
}

static void store(struct rewriter *rewriter, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(rewriter->out, IRStmt_Store(Iend_LE, address, value));
}

IRExpr *lies_in_heap(struct rewriter *rewriter, IRExpr *address)
{
    if (program_heap.start >= MAPPED_LIMIT)
        return operate(rewriter, Iop_CmpLE64U, constant(program_heap.start), address);
    IRExpr *offset = operate(rewriter, Iop_Sub64, address, constant(program_heap.start));
    return operate(rewriter, Iop_CmpLT64U, offset, constant(program_heap.bytes));
}

IRExpr *line_is_not_recent(struct rewriter *rewriter, IRExpr *address)
{
    IRExpr *line =
        operate(rewriter, Iop_Shr64, address, IRExpr_Const(IRConst_U8(RECENT_LINE_SHIFT)));
    IRExpr *index = operate(rewriter, Iop_And64, line, constant(RECENT_LINES - 1));
    IRExpr *offset = operate(rewriter, Iop_Shl64, index, IRExpr_Const(IRConst_U8(3)));
    IRExpr *entry = operate(rewriter, Iop_Add64, offset, constant(rewriter->pages->recent));
    return operate(rewriter, Iop_CmpNE64, line,
                   assign(rewriter, IRExpr_Load(Iend_LE, Ity_I64, entry)));
}

static void flag_page(struct rewriter *rewriter, Addr address)
{
    uint8_t *flag = rewriter->pages ? rewriter->pages->flag_of(address) : NULL;
    if (flag)
        store(rewriter, constant(flag), IRExpr_Const(IRConst_U8(1)));
}

void call_and_maybe_leave(IRSB *block, void *helper, IRExpr **arguments, Addr destination)
{
    IRTemp result = newIRTemp(block->tyenv, Ity_I64);
    IRDirty *call = unsafeIRDirty_1_N(result, 0, "helper", helper, arguments);
    call->nFxState = 1;
    call->fxState[0] = (typeof(*call->fxState)){
        .fx = Ifx_Modify, .offset = OFFSET_amd64_RAX, .size = OFFSET_amd64_R15 - OFFSET_amd64_RAX};
    addStmtToIRSB(block, IRStmt_Dirty(call));
    IRExpr *leaves =
        operate(&(struct rewriter){block}, Iop_CmpNE64, IRExpr_RdTmp(result), constant(0));
    addStmtToIRSB(block,
                  IRStmt_Exit(leaves, Ijk_Boring, IRConst_U64(destination), OFFSET_amd64_RIP));
}

void intercept_system_call(IRSB *block, ULong (*answer)(VexGuestAMD64State *registers))
{
    if (block->jumpkind == Ijk_Sys_syscall)
        call_and_maybe_leave(block, answer, mkIRExprVec_1(IRExpr_GSPTR()),
                             block->next->Iex.Const.con->Ico.U64);
}

/* Code that adds to the flow adds a word for each access, so the flow fills first. */
static void drain_if_full(struct rewriter *rewriter)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "drain_log", drain_log, mkIRExprVec_0());
    call->guard = rewriter->sketches
                      ? operate(rewriter, Iop_CmpLT64U, constant(flow.words + FLOW_WORDS),
                                load_word(rewriter, &flow.next))
                      : operate(rewriter, Iop_CmpLT64U, constant(access_log.records + LOG_RECORDS),
                                load_word(rewriter, &access_log.next));
    call->mFx = Ifx_Modify;
    call->mAddr = constant(&access_log.next);
    call->mSize = sizeof(Addr);
    addStmtToIRSB(rewriter->out, IRStmt_Dirty(call));
}

void fill_record(struct rewriter *rewriter, SizeT offset, IRExpr *value)
{
    if (!rewriter->record)
        rewriter->record = load_word(rewriter, &access_log.next);
    store(rewriter, operate(rewriter, Iop_Add64, rewriter->record, constant(offset)), value);
}

static void save_records(struct rewriter *rewriter)
{
    if (rewriter->has_unsaved_records)
        store(rewriter, constant(&access_log.next), rewriter->record);
    rewriter->has_unsaved_records = false;
}

void log_access(struct rewriter *rewriter, enum access_kind kind, IRExpr *address, UInt bytes,
                IRExpr *wanted)
{
    union access_tag tag = {.kind = kind, .bytes = bytes, .instruction = rewriter->instruction};
    fill_record(rewriter, offsetof(struct access, address), address);
    fill_record(rewriter, offsetof(struct access, tag), constant(tag.word));
    IRExpr *following =
        operate(rewriter, Iop_Add64, rewriter->record, constant(sizeof(struct access)));
    rewriter->record = assign(rewriter, IRExpr_ITE(wanted, following, rewriter->record));
    rewriter->has_unsaved_records = true;
    if (kind == ACCESS_STORE) /* the next access may fault, and a store must not be lost */
        save_records(rewriter);
}

static void prepare_exit(struct rewriter *rewriter)
{
    save_records(rewriter);
    if (rewriter->uncounted && rewriter->counts)
        store(rewriter, constant(&access_log.progress),
              operate(rewriter, Iop_Add64, load_word(rewriter, &access_log.progress),
                      constant(rewriter->uncounted)));
    rewriter->uncounted = 0;
}

/* Where pages are watched, only those next to the stack pointer may go unlogged. */
static bool is_frame_offset(const struct rewriter *rewriter, const IRExpr *offset)
{
    return offset->tag == Iex_Const &&
           (!rewriter->pages ||
            offset->Iex.Const.con->Ico.U64 + VKI_PAGE_SIZE - 1 < 2 * VKI_PAGE_SIZE - 1);
}

bool is_on_stack(const struct rewriter *rewriter, const IRExpr *expression)
{
    switch (expression->tag) {
    case Iex_RdTmp:
        return rewriter->on_stack[expression->Iex.RdTmp.tmp];
    case Iex_Get:
        return expression->Iex.Get.offset == OFFSET_amd64_RSP;
    case Iex_Binop:
        return (expression->Iex.Binop.op == Iop_Add64 || expression->Iex.Binop.op == Iop_Sub64) &&
               is_frame_offset(rewriter, expression->Iex.Binop.arg2) &&
               is_on_stack(rewriter, expression->Iex.Binop.arg1);
    default:
        return false;
    }
}

static IRExpr *also(struct rewriter *rewriter, IRExpr *condition, IRExpr *optional_guard)
{
    return optional_guard ? operate(rewriter, Iop_And1, condition, optional_guard) : condition;
}

static UInt bytes_of(const struct rewriter *rewriter, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(rewriter->out->tyenv, value));
}

static void watch_load(struct rewriter *rewriter, IRExpr *address, UInt bytes, IRExpr *guard)
{
    rewriter->uncounted += ONE_ACCESS;
    bool is_global = address->tag == Iex_Const && !in_heap(address->Iex.Const.con->Ico.U64);
    if (is_global) {
        flag_page(rewriter, address->Iex.Const.con->Ico.U64);
    } else if (!is_on_stack(rewriter, address) && !rewriter->logs_only_stores) {
        IRExpr *wanted = rewriter->pages
                             ? line_is_not_recent(rewriter, address) /* no heap line is */
                             : lies_in_heap(rewriter, address);
        log_access(rewriter, ACCESS_LOAD, address, bytes, also(rewriter, wanted, guard));
    }
}

/* `data` is null if it is not known. */
static void watch_store(struct rewriter *rewriter, IRExpr *address, UInt bytes, IRExpr *data,
                        IRExpr *guard)
{
    rewriter->uncounted += ONE_ACCESS;
    if (is_on_stack(rewriter, address))
        return;
    if (data)
        fill_record(rewriter, offsetof(struct access, data), data);
    log_access(rewriter, data ? ACCESS_STORE : ACCESS_OPAQUE_STORE, address, bytes,
               also(rewriter, runtime_wants_store(rewriter, address, bytes), guard));
}

static IRExpr *found_expected(struct rewriter *rewriter, IRTemp found, IRExpr *expected)
{
    static const IROp equal[] = {Iop_CasCmpEQ8, Iop_CasCmpEQ16, Iop_CasCmpEQ32, Iop_CasCmpEQ64};
    return operate(rewriter, equal[__builtin_ctz(bytes_of(rewriter, expected))],
                   IRExpr_RdTmp(found), expected);
}

static void watch_swap(struct rewriter *rewriter, const IRCAS *swap)
{
    UInt bytes = bytes_of(rewriter, swap->dataLo);
    IRExpr *swapped = found_expected(rewriter, swap->oldLo, swap->expdLo);
    if (swap->dataHi) {
        swapped = also(rewriter, swapped, found_expected(rewriter, swap->oldHi, swap->expdHi));
        bytes *= 2;
    }
    watch_load(rewriter, swap->addr, bytes, assign(rewriter, IRExpr_Unop(Iop_Not1, swapped)));
    rewriter->uncounted -= ONE_ACCESS; /* it is logged as one or the other */
    watch_store(rewriter, swap->addr, bytes, swap->dataHi ? NULL : swap->dataLo, swapped);
    runtime_watch_swap(rewriter, swap, swapped);
}

static void watch_assignment(struct rewriter *rewriter, IRTemp temporary, const IRExpr *value)
{
    rewriter->on_stack[temporary] = is_on_stack(rewriter, value);
    if (value->tag != Iex_Load)
        return;
    watch_load(rewriter, value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty), NULL);
    if (value->Iex.Load.ty == Ity_I64)
        runtime_watch_loaded_word(rewriter, IRExpr_RdTmp(temporary));
}

static void watch_guarded_load(struct rewriter *rewriter, const IRLoadG *load)
{
    IRType widened;
    IRType loaded;
    typeOfIRLoadGOp(load->cvt, &widened, &loaded);
    watch_load(rewriter, load->addr, sizeofIRType(loaded), load->guard);
}

static void watch_known_store(struct rewriter *rewriter, IRExpr *address, IRExpr *data,
                              IRExpr *guard)
{
    watch_store(rewriter, address, bytes_of(rewriter, data), data, guard);
}

static void watch_helper(struct rewriter *rewriter, const IRDirty *call)
{
    if (call->mFx == Ifx_Read)
        watch_load(rewriter, call->mAddr, call->mSize, call->guard);
    else if (call->mFx != Ifx_None)
        watch_store(rewriter, call->mAddr, call->mSize, NULL, call->guard);
}

/* Runs after the statement, so that an access that faults is not logged. */
static void watch_statement(struct rewriter *rewriter, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_IMark:
        rewriter->instruction = statement->Ist.IMark.addr;
        rewriter->uncounted++;
        break;
    case Ist_WrTmp:
        watch_assignment(rewriter, statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data);
        break;
    case Ist_LoadG:
        watch_guarded_load(rewriter, statement->Ist.LoadG.details);
        break;
    case Ist_Store:
        watch_known_store(rewriter, statement->Ist.Store.addr, statement->Ist.Store.data, NULL);
        break;
    case Ist_StoreG:
        watch_known_store(rewriter, statement->Ist.StoreG.details->addr,
                          statement->Ist.StoreG.details->data,
                          statement->Ist.StoreG.details->guard);
        break;
    case Ist_CAS:
        watch_swap(rewriter, statement->Ist.CAS.details);
        break;
    case Ist_Dirty:
        watch_helper(rewriter, statement->Ist.Dirty.details);
        break;
    default:
        break;
    }
}

/* A stack's pages are seen through the calls that push on them. */
static void watch_call(struct rewriter *rewriter)
{
    IRExpr *top = assign(rewriter, IRExpr_Get(OFFSET_amd64_RSP, Ity_I64));
    log_access(rewriter, ACCESS_CALL, top, sizeof(Addr), line_is_not_recent(rewriter, top));
}

/* Whether the block returns or jumps backwards, as one of every loop or recursion does. */
static bool may_repeat_code(const IRSB *block, Addr start)
{
    for (Int index = 0; index < block->stmts_used; index++) {
        const IRStmt *statement = block->stmts[index];
        if (statement->tag == Ist_Exit && statement->Ist.Exit.dst->Ico.U64 <= start)
            return true;
    }
    if (block->jumpkind != Ijk_Boring)
        return block->jumpkind == Ijk_Ret;
    return block->next->tag != Iex_Const || block->next->Iex.Const.con->Ico.U64 <= start;
}

static void watch_block(struct rewriter *rewriter, const IRSB *in, Int index, Addr start)
{
    if (may_repeat_code(in, start))
        drain_if_full(rewriter); /* first, where the call spills no registers */
    flag_page(rewriter, start);
    if (rewriter->sketches)
        start_sketch(rewriter, in, start);
    for (; index < in->stmts_used; index++) {
        if (in->stmts[index]->tag == Ist_Exit)
            prepare_exit(rewriter);
        addStmtToIRSB(rewriter->out, in->stmts[index]);
        watch_statement(rewriter, in->stmts[index]);
        if (rewriter->sketches)
            sketch_statement(rewriter, in->stmts[index]);
    }
    if (rewriter->sketches)
        finish_sketch(in);
    if (rewriter->pages && in->jumpkind == Ijk_Call)
        watch_call(rewriter);
    prepare_exit(rewriter);
}

IRSB *instrument_block(const IRSB *in, Addr start)
{
    struct rewriter rewriter = {
        .out = deepCopyIRSBExceptStmts(in),
        .on_stack = VG_(calloc)("temporaries", in->tyenv->types_used + 1, sizeof(bool)),
        .counts = true,
        .sketches = true,
        .logs = true};
    Int index = 0;
    while (in->stmts[index]->tag != Ist_IMark) /* Valgrind's check for changed code */
        addStmtToIRSB(rewriter.out, in->stmts[index++]);
    runtime_enter_block(&rewriter, start);
    rewriter.sketches &= rewriter.counts;
    if (rewriter.logs)
        watch_block(&rewriter, in, index, start);
    else
        while (index < in->stmts_used)
            addStmtToIRSB(rewriter.out, in->stmts[index++]);
    VG_(free)(rewriter.on_stack);
    return rewriter.out;
}
