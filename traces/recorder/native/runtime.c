/* Recording a native program: its objects are malloc's blocks, and its pointers are the aligned
 * words that point into one. */
#include "traces/recorder/runtime.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/native/allocator.h"
#include "traces/recorder/native/misuse.h"
#include "traces/recorder/native/pointers.h"
#include "traces/recorder/native/sites.h"

void runtime_configure(void)
{
    VG_(track_die_mem_munmap)(drop_roots);
    VG_(track_die_mem_brk)(drop_roots);
}

void runtime_start(void)
{
    heap_open();
    pointers_open();
    program_heap = (struct range){HEAP_START, HEAP_BYTES};
    EMIT(EVENT_LAYOUT, .offset = 0, .bytes = WORD_BYTES);
}

const HChar *runtime_finish(void)
{
    settle_pointers();
    emit_note("forgotten_pointers", forgotten_pointers());
    emit_note("memory_errors", memory_errors());
    return emitter.clock ? NULL
                         : "the program never called the C library's malloc: it allocates nothing, "
                           "is linked statically, or has an allocator of its own";
}

bool runtime_enter_thread(ThreadId thread)
{
    (void)thread;
    settle_pointers();
    return true;
}

void runtime_exit_thread(ThreadId thread)
{
    (void)thread;
}

void runtime_enter_block(struct rewriter *rewriter, Addr start)
{
    rewriter->counts = !is_allocation_operator(start);
    intercept_allocator(rewriter, start);
}

/* Any store outside the stack may change a link or a root. */
IRExpr *runtime_wants_store(struct rewriter *rewriter, IRExpr *address, UInt bytes)
{
    (void)bytes;
    IRExpr *offset =
        operate(rewriter, Iop_Sub64, address, load_word(rewriter, &mutator.stack.start));
    return operate(rewriter, Iop_CmpLE64U, load_word(rewriter, &mutator.stack.bytes), offset);
}

/* A reload from the stack is no use here: most are for the call of free, which a collected program
 * would not make, or restore a register whose value is dead. */
void runtime_watch_loaded_word(struct rewriter *rewriter, IRExpr *value)
{
    (void)rewriter, (void)value;
}

void runtime_watch_swap(struct rewriter *rewriter, const IRCAS *swap, IRExpr *swapped)
{
    (void)rewriter, (void)swap, (void)swapped;
}

static SizeT clipped(const struct block *block, Addr address, SizeT bytes)
{
    return SMALLER(bytes, block->start + block->bytes - address);
}

static bool translate(const struct access *access)
{
    struct block *block = block_at(access->address);
    SizeT bytes = block ? clipped(block, access->address, access->tag.bytes) : access->tag.bytes;
    if (!block && in_heap(access->address))
        report_stray_access(access);
    else if (access->tag.kind == ACCESS_LOAD)
        runtime_read(access->address, bytes);
    else
        write_memory(block, access->address, bytes,
                     access->tag.kind == ACCESS_STORE ? access->data : NULL);
    return block;
}

/* Most records are loads, or stores that have nothing to do with pointers, and lie inside a
 * block. This encodes a run of those with its state in registers, and returns the first other. */
static const struct access *translate_plain(const struct access *access, const struct access *end)
{
    struct emitter output = emitter;
    end = SMALLER(end, access + (output.end - output.next) / MAX_FIXED_WORDS);
    for (; access < end; access++) {
        Addr address = access->address;
        union access_tag tag = access->tag;
        const struct block *block = block_at(address);
        if (UNLIKELY(!block || address + tag.bytes > block->start + block->bytes))
            break;
        struct event event = {
            .object = block->object, .offset = address - block->start, .bytes = tag.bytes};
        if (tag.kind == ACCESS_LOAD)
            event.kind = EVENT_LOAD;
        else if (tag.kind == ACCESS_STORE &&
                 is_plain_store(block, address, tag.bytes, access->data))
            event.kind = EVENT_STORE;
        else
            break;
        output.next = encode_event(output.next, output.clock, &event);
    }
    emitter.next = output.next;
    return access;
}

SizeT runtime_translate(const struct access *access, const struct access *end)
{
    SizeT traced = end - access;
    while ((access = translate_plain(access, end)) < end)
        traced -= !translate(access++);
    return traced;
}

void runtime_read(Addr address, SizeT bytes)
{
    const struct block *block = block_at(address);
    if (block)
        EMIT(EVENT_LOAD, .object = block->object, .offset = address - block->start,
             .bytes = clipped(block, address, bytes));
    else if (in_heap(address))
        report_stray_buffer(address);
}

void runtime_write(Addr address, SizeT bytes)
{
    struct block *block = block_at(address);
    if (block)
        write_memory(block, address, clipped(block, address, bytes), (const void *)address);
    else if (in_heap(address))
        report_stray_buffer(address);
    else if (!in_range(mutator.stack, address) &&
             VG_(am_is_valid_for_client)(address, bytes, VKI_PROT_READ))
        write_memory(NULL, address, bytes, (const void *)address);
}
