#include "sim/confirm/shim/follow.h"

#include "sim/confirm/shim/blocks.h"
#include "sim/confirm/shim/cues.h"
#include "sim/confirm/shim/early.h"
#include "sim/confirm/shim/variables.h"
#include "traces/event.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A word of this byte is no valid address. */
enum { POISON = 0xdb, CALL_TEXT_BYTES = 80 };

static struct script_header *script; /* null in the command's other programs */
static pthread_t main_thread;
static bool has_looked, has_started;

/* The library is serving a call, so any that arrives meanwhile is its own. It is not thread-local,
 * as that would change the sizes of the loader's allocations. */
static bool is_busy;

[[noreturn, gnu::format(printf, 1, 2)]] static void depart(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(script->departure, sizeof script->departure, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

static void look_for_script(void)
{
    has_looked = true;
    script = cues_open();
    if (!script)
        return;
    main_thread = pthread_self();
    if (script->was_followed)
        depart("the command starts %s more than once", script->program);
    script->was_followed = true;
    if (!blocks_open(script->slots))
        depart("there is no memory for a table of its blocks");
}

static bool is_following(void)
{
    if (!has_looked && environ)
        look_for_script();
    if (!script)
        return false;
    if (!pthread_equal(pthread_self(), main_thread))
        depart("a second thread calls the allocator, after allocation %lu", script->allocations);
    return !is_busy;
}

static void release(uint32_t slot)
{
    struct block block = blocks_remove(slot);
    if (script->poisons)
        memset(block.start, POISON, block.bytes);
    library_free(block.start);
    script->freed_blocks++;
}

static void make_due_frees(void)
{
    for (; next_cue()->kind == CUE_FREE; pass_cue())
        release(next_cue()->slot);
}

static enum cue_kind called_kind(const struct cue *cue)
{
    return cue->kind == CUE_COPY ? CUE_REALLOC : cue->kind;
}

/* The C++ library rounds an aligned `new` up to its alignment, and other allocators' do not. */
static bool matches(const struct cue *cue, const struct request *request)
{
    size_t mask = request->alignment ? request->alignment - 1 : 0;
    return called_kind(cue) == request->kind &&
           (cue->bytes == request->bytes || cue->bytes == ((request->bytes + mask) & ~mask)) &&
           cue->alignment_bits == alignment_bits(request->alignment) &&
           (!request->old || request->old == block_in(cue->old_slot).start);
}

/* A malloc library allocates for itself, and brings libraries that do so as they start. */
static bool is_untraced(const struct request *request, bool is_expected)
{
    if (has_started == is_expected)
        return !has_started;
    return script->skips_library && is_in_library(request->caller);
}

static void describe_call(char *text, enum cue_kind kind, size_t bytes, unsigned bits)
{
    static const char *const names[] = {
        [CUE_MALLOC] = "malloc", [CUE_CALLOC] = "calloc", [CUE_REALLOC] = "realloc"};
    int length = snprintf(text, CALL_TEXT_BYTES, "a %s of %zu bytes", names[kind], bytes);
    if (bits > USUAL_ALIGNMENT_BITS)
        snprintf(text + length, CALL_TEXT_BYTES - length, " aligned to %lu", 1UL << bits);
}

[[noreturn]] static void depart_from(const struct cue *cue, const struct request *request)
{
    char made[CALL_TEXT_BYTES], traced[CALL_TEXT_BYTES];
    if (cue->kind == CUE_END)
        depart("it makes more allocations than the trace's %lu", script->allocations);
    describe_call(made, request->kind, request->bytes, alignment_bits(request->alignment));
    describe_call(traced, called_kind(cue), cue->bytes, cue->alignment_bits);
    depart("allocation %lu is %s, where the trace has %s", script->allocations + 1, made,
           strcmp(made, traced) == 0 ? "one of another block" : traced);
}

/* With poison a realloc always moves, so that a use of the old block shows. */
static void *serve(const struct cue *cue, struct request request)
{
    bool copies = cue->kind == CUE_COPY || (cue->kind == CUE_REALLOC && script->poisons);
    request.kind = copies ? CUE_MALLOC : request.kind;
    request.bytes = cue->bytes;
    void *block = library_allocate(&request);
    if (!block)
        depart("the library has no memory for allocation %lu", script->allocations + 1);
    if (copies) {
        size_t old_bytes = block_in(cue->old_slot).bytes;
        memcpy(block, request.old, old_bytes < cue->bytes ? old_bytes : cue->bytes);
    }
    if (cue->kind == CUE_REALLOC && copies)
        release(cue->old_slot);
    else if (cue->kind == CUE_REALLOC)
        blocks_remove(cue->old_slot);
    return block;
}

static void take_cue(struct block block)
{
    blocks_add(next_cue()->slot, block);
    script->allocations++;
    pass_cue();
}

static const struct cue *next_allocation(void)
{
    const struct cue *cue = next_cue();
    while (cue->kind == CUE_FREE)
        cue++;
    return cue;
}

static void adopt_early_blocks(void)
{
    while (early_first() && matches(next_allocation(), &early_first()->request)) {
        make_due_frees();
        take_cue((struct block){early_first()->start, early_first()->request.bytes});
        early_remove_first();
    }
}

static void *allocate_untraced(const struct request *request)
{
    void *block = library_allocate(request);
    if (!has_started && !request->old && !is_in_library(request->caller))
        early_add((struct early_block){*request, block});
    return block;
}

static void *allocate_next(struct request request)
{
    adopt_early_blocks();
    const struct cue *cue = next_allocation();
    bool is_expected = matches(cue, &request);
    if (is_untraced(&request, is_expected))
        return allocate_untraced(&request);
    if (!is_expected)
        depart_from(cue, &request);
    if (!has_started)
        early_admit();
    make_due_frees();
    struct block block = {serve(cue, request), cue->bytes};
    take_cue(block);
    return block.start;
}

static void refuse_fork(void)
{
    depart("it forks after allocation %lu", script->allocations);
}

/* The shim is loaded first, so this runs after every other library's constructor. */
__attribute__((constructor)) static void start(void)
{
    if (!is_following())
        return;
    is_busy = true;
    /* A library may read its settings only at its first call. */
    library_free(library_allocate(&(struct request){CUE_MALLOC, 1}));
    pthread_atfork(refuse_fork, NULL, NULL);
    edit_variables(script->edits);
    adopt_early_blocks();
    is_busy = false;
    has_started = true;
}

/* As in the recorder, an empty block takes a byte, and an impossible request is no allocation. */
void *follow_allocation(struct request request)
{
    if (!is_following() || request.bytes > MAX_OBJECT_BYTES || request.alignment > MAX_ALIGNMENT)
        return library_allocate(&request);
    request.bytes += !request.bytes;
    is_busy = true;
    void *block = allocate_next(request);
    is_busy = false;
    return block;
}

void follow_free(void *block)
{
    if (!block)
        return;
    if (!is_following()) {
        library_free(block);
    } else if (script->frees_when_asked && next_cue()->kind == CUE_FREE &&
               block_in(next_cue()->slot).start == block) {
        is_busy = true;
        release(next_cue()->slot);
        pass_cue();
        is_busy = false;
    }
}

size_t follow_usable_size(void *block)
{
    if (!block || !is_following())
        return library_usable_size(block);
    size_t bytes = block_starting_at(block).bytes;
    script->late_size_queries += !bytes;
    return bytes;
}
