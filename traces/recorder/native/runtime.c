/* Recording a native program: its objects are malloc's blocks, and its pointers are the aligned
 * words that point into one. */
#include "traces/recorder/runtime.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/native/entry_points.h"
#include "traces/recorder/native/kernel.h"
#include "traces/recorder/native/last_roots.h"
#include "traces/recorder/native/misuse.h"
#include "traces/recorder/native/outside.h"
#include "traces/recorder/native/pointers.h"
#include "traces/recorder/native/sites.h"
#include "traces/recorder/process.h"

void runtime_configure(void)
{
    kernel_configure();
}

void runtime_start(void)
{
    heap_open();
    pointers_open();
    outside_open();
    program_heap = (struct range){HEAP_START, HEAP_BYTES};
    EMIT(EVENT_LAYOUT, .offset = 0, .bytes = WORD_BYTES);
}

void runtime_fork(void)
{
    release_file_pages();
    emit_beginning(EVENT_FORK);
}

bool runtime_finish(void)
{
    if (!emitter.clock) {
        tell(MESSAGE_EMPTY, "the program never called malloc");
        return false;
    }
    settle_pointers();
    emit_last_roots();
    emit_allocator_notes();
    emit_note("forgotten_pointers", forgotten_pointers());
    emit_note("memory_errors", memory_errors());
    return true;
}

void runtime_resume(void)
{
    withdraw_last_roots();
}

bool runtime_enter_thread(ThreadId thread)
{
    (void)thread;
    settle_pointers();
    return is_measuring();
}

/* What a malloc library still does for itself, such as starting up, is not the program's. */
void runtime_enter_block(struct rewriter *rewriter, Addr start)
{
    rewriter->logs = is_measuring() && !is_in_malloc_library(start);
    rewriter->counts = rewriter->logs && !is_allocation_operator(start);
    rewriter->pages = &outside_watch;
    intercept_allocator(rewriter, start);
}

/* Any store outside the stack may change a link or a root. */
IRExpr *runtime_wants_store(struct rewriter *rewriter, IRExpr *address, UInt bytes)
{
    (void)bytes;
    IRExpr *offset =
        operate(rewriter, Iop_Sub64, address, load_word(rewriter, &mutator.stack.start));
    return operate(
        rewriter, Iop_Or1,
        operate(rewriter, Iop_CmpLE64U, load_word(rewriter, &mutator.stack.bytes), offset),
        line_is_not_recent(rewriter, address));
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

static void read_block(const struct block *block, Addr address, SizeT bytes)
{
    EMIT(EVENT_LOAD, .object = block->object, .offset = address - block->start,
         .bytes = clipped(block, address, bytes));
}

/* A stack's pages count as written however they are first used, as not every store there is logged.
 */
static void access_outside(Addr address, SizeT bytes, bool writes, const void *data)
{
    bool is_on_stack = in_range(mutator.stack, address);
    if (writes || is_on_stack)
        write_outside(address, bytes);
    else
        read_outside(address, bytes);
    if (writes && !is_on_stack)
        write_memory(NULL, address, bytes, data);
}

static bool translate(const struct access *access)
{
    Addr address = access->address;
    enum access_kind kind = access->tag.kind;
    const void *data = kind == ACCESS_STORE ? access->data : NULL;
    struct block *block = block_at(address);
    if (block && kind == ACCESS_LOAD) {
        read_block(block, address, access->tag.bytes);
    } else if (block) {
        block->holds_frames |= kind == ACCESS_CALL;
        write_memory(block, address, clipped(block, address, access->tag.bytes), data);
    } else if (in_heap(address)) {
        report_stray_access(access);
    } else {
        if (kind == ACCESS_CALL && !in_range(mutator.stack, address))
            note_frames_outside(address);
        access_outside(address, access->tag.bytes, kind != ACCESS_LOAD, data);
        use_line_outside(address);
    }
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
    report_outside();
    return traced;
}

void runtime_read(Addr address, SizeT bytes)
{
    const struct block *block = block_at(address);
    if (!is_measuring())
        return;
    if (block)
        read_block(block, address, bytes);
    else if (in_heap(address))
        report_stray_buffer(address);
    else if (is_readable(address, bytes))
        access_outside(address, bytes, false, NULL);
}

void runtime_write(Addr address, SizeT bytes)
{
    struct block *block = block_at(address);
    if (!is_measuring())
        return;
    if (block)
        write_memory(block, address, clipped(block, address, bytes), (const void *)address);
    else if (in_heap(address))
        report_stray_buffer(address);
    else if (is_readable(address, bytes))
        access_outside(address, bytes, true, (const void *)address);
}
