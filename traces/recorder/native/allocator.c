/* A call is served by a helper at the function's first instruction, which costs a fraction of
 * Valgrind's replacement by a preloaded library. A call that the helper declines runs on into the
 * real function, which then sets errno, or deals with a block that is not ours. */
#include "traces/recorder/native/allocator.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/native/entry_points.h"
#include "traces/recorder/native/last_roots.h"
#include "traces/recorder/native/misuse.h"
#include "traces/recorder/native/pointers.h"
#include "traces/recorder/native/sites.h"
#include "traces/recorder/process.h"

#include <libvex_guest_offsets.h>

#define DECLINED (~(UWord)0)

enum { DEFAULT_ALIGNMENT = 16, RETURN_OPCODE = 0xc3 };

/* A function may change the arguments of a call that it declines. */
struct call {
    UWord first;
    UWord second;
    UWord third;
    Addr stack_pointer;
};

static bool has_declined_a_block; /* so that the real allocator may own one */
static ULong unreplayed_calls;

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
    block->site = window_phase == AFTER_WINDOW ? 0 : calling_site(call->stack_pointer);
    block->class_number = class_number;
    block->thread = mutator.thread;
    if (is_measuring()) {
        emit_work();
        block->object = emit_allocation(block->bytes, block->site, class_number, old_object);
    }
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

/* A product that overflows becomes a size that nothing can allocate. */
static SizeT product(SizeT count, SizeT bytes)
{
    return __builtin_mul_overflow(count, bytes, &bytes) ? DECLINED : bytes;
}

static SizeT valid_alignment(SizeT wanted)
{
    SizeT alignment = DEFAULT_ALIGNMENT;
    while (alignment < wanted && alignment <= MAX_ALIGNMENT)
        alignment *= 2;
    return alignment;
}

/* Of jemalloc's flags. */
static SizeT flagged_alignment(UWord flags)
{
    enum { ALIGNMENT_BITS = 0x3f };
    return flags & ALIGNMENT_BITS ? UINT64_C(1) << (flags & ALIGNMENT_BITS) : 0;
}

#define ALLOCATOR(name, bytes, zeroed, alignment)                                                  \
    UWord serve_##name(struct call *call)                                                          \
    {                                                                                              \
        return allocate(call, bytes, zeroed, alignment);                                           \
    }

enum { FLAG_ZEROED = 0x40 };

ALLOCATOR(malloc, call->first, false, 0)
ALLOCATOR(zalloc, call->first, true, 0)
ALLOCATOR(mallocn, product(call->first, call->second), false, 0)
ALLOCATOR(calloc, product(call->first, call->second), true, 0)
ALLOCATOR(memalign, call->second, false, valid_alignment(call->first))
ALLOCATOR(malloc_aligned, call->first, false, valid_alignment(call->second))
ALLOCATOR(zalloc_aligned, call->first, true, valid_alignment(call->second))
ALLOCATOR(calloc_aligned, product(call->first, call->second), true, valid_alignment(call->third))
ALLOCATOR(valloc, call->first, false, VKI_PAGE_SIZE)
ALLOCATOR(pvalloc, LARGER(VG_PGROUNDUP(call->first), call->first), false, VKI_PAGE_SIZE)
ALLOCATOR(mallocx, call->first, call->second &FLAG_ZEROED, flagged_alignment(call->second))

UWord serve_posix_memalign(struct call *call)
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

/* The real function is left to crash on a wild pointer, as it would unrecorded. Only glibc is known
 * to have no other way of handing out blocks. */
static UWord decline_to_free(Addr address)
{
    if (!has_declined_a_block && VG_STREQ(called_allocator(), "glibc"))
        report_bad_free(address);
    return DECLINED;
}

UWord serve_free(struct call *call)
{
    if (!in_heap(call->first))
        return call->first ? decline_to_free(call->first) : 0;
    struct block *block = block_to_free(call->first);
    if (block && is_measuring()) {
        bequeath_pointers(block, NULL);
        forget_pointers_to(block);
        EMIT(EVENT_FREE, .object = block->object);
    }
    if (block)
        heap_free(block);
    return 0;
}

static Addr grow_block(const struct call *call, struct block *block, SizeT bytes)
{
    if (is_measuring())
        suspend_pointers_to(block);
    heap_grow(block, bytes);
    announce(call, block, 0, block->object);
    if (is_measuring())
        restore_pointers_to(block);
    return block->start;
}

/* The block moves, so that the program rewrites each pointer to it where the trace sees; but not a
 * large one that grows by a little, whose copying would be quadratic. Returns 0 if there is no
 * room.
 */
static Addr move_block(const struct call *call, struct block *old, SizeT bytes, SizeT alignment)
{
    if (heap_can_grow(old, bytes, alignment))
        return grow_block(call, old, bytes);
    struct block *block = take_block(bytes, alignment);
    if (!block)
        return 0;
    if (is_measuring())
        forget_pointers_to(old);
    announce(call, block, 0, old->object);
    heap_copy(block, old);
    if (is_measuring())
        bequeath_pointers(old, block);
    heap_free(old);
    return block->start;
}

static UWord resize(struct call *call, SizeT bytes, SizeT alignment)
{
    if (!call->first)
        return allocate(call, bytes, false, alignment);
    if (!bytes || !in_heap(call->first))
        return serve_free(call);
    struct block *old = block_to_free(call->first);
    Addr start = old ? move_block(call, old, bytes, alignment) : 0;
    if (start || !old)
        return start;
    call->first = 0; /* the real function fails on this too, and sets errno */
    call->second = DECLINED;
    return DECLINED;
}

UWord serve_realloc(struct call *call)
{
    return resize(call, call->second, 0);
}

UWord serve_reallocarray(struct call *call)
{
    return resize(call, product(call->second, call->third), 0);
}

UWord serve_realloc_aligned(struct call *call)
{
    return resize(call, call->second, valid_alignment(call->third));
}

UWord serve_rallocx(struct call *call)
{
    if (!in_heap(call->first))
        return DECLINED;
    struct block *old = block_to_free(call->first);
    return old ? move_block(call, old, call->second, flagged_alignment(call->third)) : 0;
}

/* A block has exactly the size that was asked for. */
UWord serve_usable_size(struct call *call)
{
    const struct block *block = block_at(call->first);
    if (!in_heap(call->first))
        return DECLINED;
    if (block && is_measuring()) /* the answer needs the block, so no oracle may free it before */
        EMIT(EVENT_USE, .object = block->object);
    return block ? block->bytes : 0;
}

UWord serve_good_size(struct call *call)
{
    return call->first;
}

UWord observe_trim(struct call *call)
{
    if (is_measuring())
        EMIT(EVENT_TRIM, .number = call->first);
    return DECLINED;
}

/* Its effect lasts, so it counts before the window too. */
UWord observe_mallopt(struct call *call)
{
    EMIT(EVENT_MALLOPT, .offset = (uint32_t)call->first, .bytes = (uint32_t)call->second);
    return DECLINED;
}

UWord observe_unreplayed(struct call *call)
{
    (void)call;
    unreplayed_calls++;
    return DECLINED;
}

UWord observe_exit(struct call *call)
{
    (void)call;
    fix_frames_at_exit(mutator.thread);
    return DECLINED;
}

/* Returns whether the call has been served. */
static UWord serve(allocator_function *function, UWord return_is_counted,
                   VexGuestAMD64State *registers)
{
    catch_up();
    settle_pointers();
    struct call call = {registers->guest_RDI, registers->guest_RSI, registers->guest_RDX,
                        registers->guest_RSP};
    UWord result = function(&call);
    if (result == DECLINED) {
        registers->guest_RDI = call.first;
        registers->guest_RSI = call.second;
        return false;
    }
    registers->guest_RAX = result;
    if (return_is_counted) { /* the return is the allocator's */
        mutator.instructions--;
        mutator.accesses--;
    }
    return true;
}

/* A side exit needs a fixed destination, and any byte that reads as `ret` will return. */
static Addr find_return(Addr code)
{
    while (*(const UChar *)code != RETURN_OPCODE)
        code++;
    return code;
}

void intercept_allocator(struct rewriter *rewriter, Addr start)
{
    allocator_function *function = function_at(start);
    if (!function)
        return;
    addStmtToIRSB(rewriter->out,
                  IRStmt_Put(OFFSET_amd64_RIP, constant(start))); /* to unwind from */
    call_and_maybe_leave(
        rewriter->out, serve,
        mkIRExprVec_3(constant(function), constant(rewriter->counts), IRExpr_GSPTR()),
        find_return(start));
}

void emit_allocator_notes(void)
{
    HChar note[40];
    VG_(sprintf)(note, "allocator %s", called_allocator());
    emit_text_note(note);
    emit_note("unreplayed_calls", unreplayed_calls);
}
