/* Valgrind spells one instruction as several statements. A temporary is kept as the values that it
 * waits for and a latency, and becomes an operation only when its instruction is over. So the
 * arithmetic of an address costs nothing, and an instruction's latency counts once. */
#include "traces/recorder/core/sketch.h"

#include "traces/recorder/core/flow.h"
#include "traces/recorder/core/latencies.h"
#include "traces/sample.h"

#include <libvex_guest_offsets.h>

#define MOST_OPERATIONS (UINT64_C(1) << 29)
#define MOST_PATHS (UINT64_C(1) << 27)

enum {
    VECTOR_BYTES = 32,
    STACK_FORWARDING = 1, /* the core renames a stack slot as it does a register */
    FORWARDING = REFERENCE_L1_CYCLES,
    HELPER_LATENCY = 3,
    LOCKED_SLOTS = 48 /* an atomic instruction holds the core up for eight cycles */
};

struct pending {
    uint16_t sources[MOST_SOURCES];
    uint8_t latency;
    uint8_t instruction; /* which of the block's made it */
};

struct flow flow;

static struct operation *next_operation;
static uint32_t path_count;

static struct sketch {
    struct pending *temporaries;
    Int temporary_count;
    const struct operation *first;
    uint32_t first_path;
    IRExpr *head;   /* where in the flow the block's words go */
    IRConst *bytes; /* how many there are, which is known only at the end */
    uint32_t words, values;
    Addr start, code, sequel;
    uint8_t instruction;
    uint8_t instructions, slots; /* that the next operation starts */
    bool repeats; /* the instruction is a string operation, which the core does a line at a time */
} sketch;

void sketches_open(void)
{
    flow.next = flow.words = reserve_table(FLOW_ROOM_WORDS * sizeof *flow.words);
    flow.paths = reserve_table(MOST_PATHS * sizeof *flow.paths);
    next_operation = reserve_table(MOST_OPERATIONS * sizeof *next_operation);
}

static struct operation *add_operation(enum operation_kind kind, struct pending from, UInt value)
{
    *next_operation = (struct operation){kind,
                                         from.latency,
                                         sketch.instructions,
                                         sketch.slots,
                                         value,
                                         {from.sources[0], from.sources[1], from.sources[2]},
                                         .code = sketch.code};
    sketch.instructions = sketch.slots = 0;
    return next_operation++;
}

static struct pending as_value(UInt value)
{
    return (struct pending){{value}, .instruction = sketch.instruction};
}

static UInt new_value(void)
{
    tl_assert(sketch.values < MOST_VALUES);
    return sketch.values++;
}

/* Returns it as a single value. */
static struct pending complete(struct pending pending)
{
    if (!pending.sources[0] || (!pending.sources[1] && !pending.latency))
        return as_value(pending.sources[0]);
    return as_value(add_operation(OPERATION_COMPUTE, pending, new_value())->value);
}

static struct pending look_up(const IRExpr *atom)
{
    if (atom->tag != Iex_RdTmp)
        return as_value(NO_VALUE);
    struct pending *pending = &sketch.temporaries[atom->Iex.RdTmp.tmp];
    if (pending->instruction != sketch.instruction)
        *pending = complete(*pending);
    return *pending;
}

static struct pending add_source(struct pending pending, UInt source)
{
    for (UInt index = 0; index < MOST_SOURCES; index++) {
        if (!pending.sources[index] || pending.sources[index] == source) {
            pending.sources[index] = source;
            return pending;
        }
    }
    UInt latency = pending.latency;
    pending.latency = 0;
    pending = add_source(complete(pending), source);
    pending.latency = latency;
    return pending;
}

/* The list of atoms ends with null. */
static struct pending combine(UInt latency, IRExpr *const *atoms)
{
    struct pending result = {.latency = latency, .instruction = sketch.instruction};
    for (; *atoms; atoms++) {
        struct pending operand = look_up(*atoms);
        result.latency = LARGER(result.latency, operand.latency);
        for (UInt index = 0; index < MOST_SOURCES && operand.sources[index]; index++)
            result = add_source(result, operand.sources[index]);
    }
    return result;
}

#define COMBINE(latency, ...) combine(latency, (IRExpr *const[]){__VA_ARGS__, NULL})

/* Returns NO_VALUE for what is always ready: the stack pointer, and Valgrind's own fields. */
static UInt register_at(UInt offset)
{
    UInt vectors = offsetof(VexGuestAMD64State, guest_YMM0);
    if (offset >= vectors && offset < offsetof(VexGuestAMD64State, guest_YMM16))
        return FIRST_REGISTER + (vectors + VG_ROUNDDN(offset - vectors, VECTOR_BYTES)) / 8;
    bool is_followed = (offset >= OFFSET_amd64_RAX && offset <= OFFSET_amd64_R15 + 7) ||
                       offset == offsetof(VexGuestAMD64State, guest_CC_DEP1) ||
                       offset == offsetof(VexGuestAMD64State, guest_CC_DEP2);
    return is_followed && offset != OFFSET_amd64_RSP ? FIRST_REGISTER + offset / 8 : NO_VALUE;
}

/* A temporary that still names the register's old value needs a copy of that first. */
static void write_register(UInt target, IRExpr *data)
{
    if (!target || sketch.repeats)
        return;
    struct pending written = look_up(data);
    UInt copy = NO_VALUE;
    for (Int index = 0; index < sketch.temporary_count; index++) {
        uint16_t *sources = sketch.temporaries[index].sources;
        for (UInt place = 0; place < MOST_SOURCES; place++) {
            if (sources[place] != target)
                continue;
            if (!copy)
                copy = add_operation(OPERATION_COMPUTE, as_value(target), new_value())->value;
            sources[place] = copy;
        }
    }
    add_operation(OPERATION_COMPUTE, written, target);
    if (data->tag == Iex_RdTmp && written.sources[0] && written.latency)
        sketch.temporaries[data->Iex.RdTmp.tmp] = as_value(target);
}

static void add_access(struct rewriter *rewriter, enum operation_kind kind, IRExpr *address,
                       IRType type, UInt value)
{
    struct pending from = look_up(address);
    from.latency = is_on_stack(rewriter, address) ? STACK_FORWARDING : FORWARDING;
    struct operation *access = add_operation(kind, from, value);
    access->flow_offset = sketch.words;
    access->bytes = sizeofIRType(type);
    IRExpr *word = operate(rewriter, Iop_Add64, sketch.head, constant(8 * sketch.words++));
    addStmtToIRSB(rewriter->out, IRStmt_Store(Iend_LE, word, address));
}

static struct pending sketch_load(struct rewriter *rewriter, IRExpr *address, IRType type)
{
    UInt value = new_value();
    add_access(rewriter, OPERATION_LOAD, address, type, value);
    return as_value(value);
}

static void sketch_store(struct rewriter *rewriter, IRExpr *address, IRExpr *data)
{
    add_access(rewriter, OPERATION_STORE, address, typeOfIRExpr(rewriter->out->tyenv, data),
               complete(look_up(data)).sources[0]);
}

static struct pending sketch_expression(struct rewriter *rewriter, IRExpr *expression)
{
    IRType type = typeOfIRExpr(rewriter->out->tyenv, expression);
    switch (expression->tag) {
    case Iex_Get:
        return as_value(register_at(expression->Iex.Get.offset));
    case Iex_Load:
        return sketch_load(rewriter, expression->Iex.Load.addr, type);
    case Iex_Unop:
        return COMBINE(latency_of(expression->Iex.Unop.op, type), expression->Iex.Unop.arg);
    case Iex_Binop:
        return COMBINE(latency_of(expression->Iex.Binop.op, type), expression->Iex.Binop.arg1,
                       expression->Iex.Binop.arg2);
    case Iex_Triop: {
        const IRTriop *triple = expression->Iex.Triop.details;
        return COMBINE(latency_of(triple->op, type), triple->arg1, triple->arg2, triple->arg3);
    }
    case Iex_Qop: {
        const IRQop *quadruple = expression->Iex.Qop.details;
        return COMBINE(latency_of(quadruple->op, type), quadruple->arg1, quadruple->arg2,
                       quadruple->arg3, quadruple->arg4);
    }
    case Iex_ITE:
        return COMBINE(1, expression->Iex.ITE.cond, expression->Iex.ITE.iftrue,
                       expression->Iex.ITE.iffalse);
    case Iex_CCall: /* these work out flags */
        return combine(1, expression->Iex.CCall.args);
    default:
        return look_up(expression);
    }
}

/* Whatever ends the block from here on, until the next exit, is the next path. */
static void name_path(struct rewriter *rewriter)
{
    tl_assert(path_count < MOST_PATHS);
    addStmtToIRSB(rewriter->out,
                  IRStmt_Store(Iend_LE, sketch.head, IRExpr_Const(IRConst_U32(path_count))));
}

static void end_path(void)
{
    flow.paths[path_count++] = (struct path){sketch.first, next_operation - 1,
                                             .start = sketch.start, .sequel = sketch.sequel};
}

void start_sketch(struct rewriter *rewriter, const IRSB *in, Addr start)
{
    sketch = (struct sketch){
        .temporaries = VG_(calloc)("sketch", in->tyenv->types_used + 1, sizeof(struct pending)),
        .temporary_count = in->tyenv->types_used,
        .first = next_operation,
        .first_path = path_count,
        .head = load_word(rewriter, &flow.next),
        .bytes = IRConst_U64(0),
        .words = 1,
        .values = FIRST_LOCAL_VALUE,
        .start = start,
        .sequel = start};
    addStmtToIRSB(rewriter->out, IRStmt_Store(Iend_LE, constant(&flow.next),
                                              operate(rewriter, Iop_Add64, sketch.head,
                                                      IRExpr_Const(sketch.bytes))));
    name_path(rewriter);
}

/* `rep movs` and `rep stos`, each round of which Valgrind runs as an instruction. */
static bool is_string_operation(const UChar *code, UInt bytes)
{
    UChar opcode = code[bytes - 1] & 0xfe;
    return bytes <= 3 && code[0] == 0xf3 && (opcode == 0xa4 || opcode == 0xaa);
}

static void sketch_instruction(Addr code, UInt bytes)
{
    bool jumps = code != sketch.sequel;
    bool starts_line = !sketch.instruction || (code ^ sketch.code) >= REFERENCE_LINE_BYTES;
    sketch.code = code;
    sketch.sequel = code + bytes;
    sketch.repeats = is_string_operation((const UChar *)code, bytes);
    if ((jumps || starts_line) && !sketch.repeats)
        add_operation(OPERATION_FETCH, (struct pending){.latency = jumps}, NO_VALUE);
    sketch.instruction++;
    sketch.instructions++;
    sketch.slots += !sketch.repeats;
}

static void sketch_exit(struct rewriter *rewriter, const IRStmt *statement)
{
    struct pending condition = look_up(statement->Ist.Exit.guard);
    bool is_branch = statement->Ist.Exit.jk == Ijk_Boring && !sketch.repeats;
    sketch.slots -= is_branch && sketch.slots; /* it is fused with its comparison */
    add_operation(is_branch ? OPERATION_BRANCH : OPERATION_END, condition,
                  statement->Ist.Exit.dst->Ico.U64 != sketch.sequel);
    end_path();
    name_path(rewriter);
}

void sketch_statement(struct rewriter *rewriter, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_IMark:
        sketch_instruction(statement->Ist.IMark.addr, statement->Ist.IMark.len);
        break;
    case Ist_WrTmp:
        sketch.temporaries[statement->Ist.WrTmp.tmp] =
            sketch_expression(rewriter, statement->Ist.WrTmp.data);
        break;
    case Ist_Put:
        write_register(register_at(statement->Ist.Put.offset), statement->Ist.Put.data);
        break;
    case Ist_Store:
        sketch_store(rewriter, statement->Ist.Store.addr, statement->Ist.Store.data);
        break;
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        sketch.temporaries[swap->oldLo] =
            sketch_load(rewriter, swap->addr, typeOfIRExpr(rewriter->out->tyenv, swap->dataLo));
        sketch.slots += LOCKED_SLOTS;
        sketch_store(rewriter, swap->addr, swap->dataLo);
        break;
    }
    case Ist_Dirty:
        if (statement->Ist.Dirty.details->tmp != IRTemp_INVALID)
            sketch.temporaries[statement->Ist.Dirty.details->tmp] =
                combine(HELPER_LATENCY, statement->Ist.Dirty.details->args);
        break;
    case Ist_Exit:
        sketch_exit(rewriter, statement);
        break;
    default:
        break;
    }
}

/* A return is always predicted. */
void finish_sketch(const IRSB *in)
{
    bool is_indirect = in->next->tag != Iex_Const && in->jumpkind != Ijk_Ret;
    add_operation(is_indirect ? OPERATION_JUMP_INDIRECT : OPERATION_END, look_up(in->next),
                  NO_VALUE);
    end_path();
    for (uint32_t index = sketch.first_path; index < path_count; index++) {
        flow.paths[index].words = sketch.words;
        if (sketch.repeats)
            flow.paths[index].sequel = sketch.start;
    }
    sketch.bytes->Ico.U64 = sketch.words * sizeof *flow.words;
    VG_(free)(sketch.temporaries);
}
