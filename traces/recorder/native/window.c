/* Until its window opens a program runs unwatched, but for its calls of the allocator. What it has
 * built by then is found by looking at its memory. */
#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/native/outside.h"
#include "traces/recorder/native/pointers.h"
#include "traces/recorder/native/residency.h"

#include <pub_tool_xarray.h>

enum { MAIN_THREAD = 1 };

static XArray *blocks;

static void list_block(struct block *block)
{
    VG_(addToXA)(blocks, &block);
}

static struct block *listed_block(Word index)
{
    return *(struct block **)VG_(indexXA)(blocks, index);
}

static Int oldest_first(const void *one, const void *other)
{
    uint64_t first = (*(struct block *const *)one)->birth;
    uint64_t second = (*(struct block *const *)other)->birth;
    return (first > second) - (first < second);
}

static void adopt_contents(Addr start, SizeT bytes)
{
    write_memory(block_at(start), start, bytes, (const void *)start);
}

/* In the order of their birth and by the threads that made them, as a malloc would have met them.
 */
static void adopt_blocks(void)
{
    blocks = VG_(newXA)(VG_(malloc), "starting heap", VG_(free), sizeof(struct block *));
    visit_blocks(list_block);
    VG_(setCmpFnXA)(blocks, oldest_first);
    VG_(sortXA)(blocks);
    for (Word index = 0; index < VG_(sizeXA)(blocks); index++) {
        struct block *block = listed_block(index);
        enter_thread(stack_of(block->thread).bytes ? block->thread : MAIN_THREAD);
        block->object = emit_allocation(block->bytes, block->site, block->class_number, 0);
    }
    for (Word index = 0; index < VG_(sizeXA)(blocks); index++)
        visit_written_parts(listed_block(index), adopt_contents);
    VG_(deleteXA)(blocks);
}

bool runtime_is_ready(enum window_phase phase)
{
    (void)phase;
    return true;
}

void runtime_open_window(void)
{
    ThreadId running = mutator.thread;
    enter_thread(MAIN_THREAD);
    adopt_blocks();
    enter_thread(running);
    visit_resident_mappings(VKI_PROT_READ, adopt_outside);
    visit_resident_mappings(VKI_PROT_WRITE, adopt_contents);
    close_page_table();
    settle_pointers();
    report_outside();
    emit_beginning(EVENT_BEGIN);
    ring->allocated_bytes = 0;
}
