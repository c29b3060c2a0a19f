/* A call is served by a helper at the function's first instruction, which costs a fraction of
 * Valgrind's replacement by a preloaded library. A call that the helper declines runs on into the
 * real function, which then sets errno, or deals with a block that is not ours. */
#include "traces/recorder/native/allocator.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/native/misuse.h"
#include "traces/recorder/native/pointers.h"
#include "traces/recorder/native/sites.h"

#include <libvex_guest_offsets.h>

#define DECLINED (~(UWord)0)

enum { DEFAULT_ALIGNMENT = 16, RETURN_OPCODE = 0xc3 };

struct call {
    UWord first;
    UWord second;
    UWord third;
    Addr stack_pointer;
};

typedef UWord allocator_function(const struct call *call);

static bool has_declined_a_block; /* so that the real allocator may own one */

static uint32_t class_for(bool zeroed, SizeT alignment)
{
    static uint32_t classes[2][64];
    if (!zeroed && !alignment)
        return 0;
    uint32_t *number = &classes[zeroed][alignment ? __builtin_ctzl(alignment) + 1 : 0];
    if (!*number)
        *number = emit_class(&(struct object_class){
            .zeroed = zeroed, .alignment = alignment, .pointer_array = NO_POINTER_ARRAY});
    return *number;
}

/* An empty block counts as one byte, which gives it an address to point at. */
static struct block *take_block(SizeT bytes, SizeT alignment)
{
    struct block *block = heap_allocate(LARGER(bytes, 1), alignment);
    if (!block && bytes <= MAX_OBJECT_BYTES && alignment <= MAX_ALIGNMENT)
        abandon("the program's heap outgrew the recorder's %lu GB of addresses", HEAP_BYTES >> 30);
    return block;
}

static Addr announce(const struct call *call, struct block *block, uint32_t class_number,
                     uint32_t old_object)
{
    block->site = calling_site(call->stack_pointer);
    emit_work();
    block->object = emit_allocation(block->bytes, block->site, class_number, old_object);
    return block->start;
}

static UWord allocate(const struct call *call, SizeT bytes, bool zeroed, SizeT alignment)
{
    struct block *block = take_block(bytes, alignment);
    if (block)
        return announce(call, block, class_for(zeroed, alignment), 0);
    has_declined_a_block = true;
    return DECLINED;
}

static struct block *block_to_free(Addr address)
{
    struct block *block = block_at(address);
    if (block && block->start == address)
        return block;
    report_bad_free(address);
    return NULL;
}

static UWord serve_malloc(const struct call *call)
{
    return allocate(call, call->first, false, 0);
}

static UWord serve_calloc(const struct call *call)
{
    SizeT bytes;
    bool overflows = __builtin_mul_overflow(call->first, call->second, &bytes);
    return overflows ? DECLINED : allocate(call, bytes, true, 0);
}

/* The real function is left to crash on a wild pointer, as it would unrecorded. */
static UWord decline_to_free(Addr address)
{
    if (!has_declined_a_block)
        report_bad_free(address);
    return DECLINED;
}

static UWord serve_free(const struct call *call)
{
    if (!in_heap(call->first))
        return call->first ? decline_to_free(call->first) : 0;
    struct block *block = block_to_free(call->first);
    if (block) {
        bequeath_pointers(block, NULL);
        forget_pointers_to(block);
        EMIT(EVENT_FREE, .object = block->object);
        heap_free(block);
    }
    return 0;
}

/* The block always moves, so that the program rewrites each pointer to it where the trace sees. */
static UWord serve_realloc(const struct call *call)
{
    if (!call->first)
        return allocate(call, call->second, false, 0);
    if (!call->second || !in_heap(call->first))
        return serve_free(call);
    struct block *old = block_to_free(call->first);
    struct block *block = old ? take_block(call->second, 0) : NULL;
    if (!block)
        return 0;
    forget_pointers_to(old);
    announce(call, block, 0, old->object);
    heap_copy(block, old);
    bequeath_pointers(old, block);
    heap_free(old);
    return block->start;
}

static UWord serve_memalign(const struct call *call)
{
    SizeT alignment = DEFAULT_ALIGNMENT;
    while (alignment < call->first && alignment <= MAX_ALIGNMENT)
        alignment *= 2;
    return allocate(call, call->second, false, alignment);
}

static UWord serve_posix_memalign(const struct call *call)
{
    if (call->second < sizeof(Addr) || call->second & (call->second - 1) ||
        !VG_(am_is_valid_for_client)(call->first, sizeof(Addr), VKI_PROT_WRITE))
        return DECLINED;
    UWord start = allocate(call, call->third, false, call->second);
    if (start == DECLINED)
        return DECLINED;
    *(Addr *)call->first = start;
    runtime_write(call->first, sizeof(Addr));
    return 0;
}

static UWord serve_valloc(const struct call *call)
{
    return allocate(call, call->first, false, VKI_PAGE_SIZE);
}

static UWord serve_pvalloc(const struct call *call)
{
    return allocate(call, LARGER(VG_PGROUNDUP(call->first), call->first), false, VKI_PAGE_SIZE);
}

static UWord serve_usable_size(const struct call *call)
{
    const struct block *block = block_at(call->first);
    if (!in_heap(call->first))
        return DECLINED;
    return block ? block->bytes : 0;
}

static UWord serve(allocator_function *function, UWord first, UWord second, UWord third,
                   Addr stack_pointer)
{
    catch_up();
    settle_pointers();
    UWord result = function(&(struct call){first, second, third, stack_pointer});
    if (result != DECLINED) { /* the return is the allocator's */
        mutator.instructions--;
        mutator.accesses--;
    }
    return result;
}

static allocator_function *function_at(Addr start)
{
    static const struct {
        const HChar *name;
        allocator_function *function;
    } functions[] = {
        {"malloc", serve_malloc},     {"calloc", serve_calloc},
        {"realloc", serve_realloc},   {"free", serve_free},
        {"cfree", serve_free},        {"aligned_alloc", serve_memalign},
        {"memalign", serve_memalign}, {"posix_memalign", serve_posix_memalign},
        {"valloc", serve_valloc},     {"malloc_usable_size", serve_usable_size},
        {"pvalloc", serve_pvalloc},
    };
    DiEpoch epoch = VG_(current_DiEpoch)();
    const DebugInfo *object = VG_(find_DebugInfo)(epoch, start);
    const HChar *name;
    if (!object || !VG_STREQN(7, VG_(DebugInfo_get_soname)(object), "libc.so") ||
        !VG_(get_fnname_if_entry)(epoch, start, &name))
        return NULL;
    SizeT length = VG_(strcspn)(name, "@"); /* a symbol version may follow */
    for (SizeT index = 0; index < COUNT_OF(functions); index++)
        if (VG_STREQN(length, name, functions[index].name) && !functions[index].name[length])
            return functions[index].function;
    return NULL;
}

/* A side exit needs a fixed destination, and any byte that reads as `ret` will return. */
static Addr find_return(Addr code)
{
    while (*(const UChar *)code != RETURN_OPCODE)
        code++;
    return code;
}

static IRExpr *get_register(struct rewriter *rewriter, Int offset)
{
    return assign(rewriter, IRExpr_Get(offset, Ity_I64));
}

void intercept_allocator(struct rewriter *rewriter, Addr start)
{
    allocator_function *function = function_at(start);
    if (!function)
        return;
    IRSB *out = rewriter->out;
    IRTemp result = newIRTemp(out->tyenv, Ity_I64);
    IRExpr **arguments = mkIRExprVec_5(constant(function), get_register(rewriter, OFFSET_amd64_RDI),
                                       get_register(rewriter, OFFSET_amd64_RSI),
                                       get_register(rewriter, OFFSET_amd64_RDX),
                                       get_register(rewriter, OFFSET_amd64_RSP));
    addStmtToIRSB(out, IRStmt_Put(OFFSET_amd64_RIP, constant(start))); /* for the unwinder */
    addStmtToIRSB(out, IRStmt_Dirty(unsafeIRDirty_1_N(result, 0, "serve", serve, arguments)));
    addStmtToIRSB(out, IRStmt_Put(OFFSET_amd64_RAX, IRExpr_RdTmp(result)));
    IRExpr *served = operate(rewriter, Iop_CmpNE64, IRExpr_RdTmp(result), constant(DECLINED));
    addStmtToIRSB(
        out, IRStmt_Exit(served, Ijk_Boring, IRConst_U64(find_return(start)), OFFSET_amd64_RIP));
}
