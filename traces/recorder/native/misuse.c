#include "traces/recorder/native/misuse.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/native/frame_names.h"
#include "traces/recorder/native/heap.h"
#include "traces/recorder/native/sites.h"

enum { MOST_REPORTS = 10 };

static ULong errors;

static bool is_freed(const struct block *block)
{
    return block && block->was_used && !block->bytes;
}

/* Counts an error, and says whether it is one of the first few from different places. */
static bool is_worth_reporting(Addr place)
{
    static Addr reported[MOST_REPORTS];
    errors++;
    for (UInt index = 0; index < MOST_REPORTS && reported[index] != place; index++)
        if (!reported[index]) {
            reported[index] = place;
            return true;
        }
    return false;
}

static void report(const HChar *error, const HChar *place, const struct block *block)
{
    if (block && block->site)
        tell(MESSAGE_WARNING, "%s at %s; the block was allocated at %s", error, place,
             site_name(block->site));
    else
        tell(MESSAGE_WARNING, "%s at %s", error, place);
}

void report_stray_access(const struct access *access)
{
    const struct block *block = block_near(access->address);
    bool is_load = access->tag.kind == ACCESS_LOAD;
    /* String routines read around a block on purpose, but never from the very start of another. */
    bool is_vector = access->tag.bytes > sizeof(Addr);
    if (is_load && (!is_freed(block) || (is_vector && access->address != block->start)))
        return;
    if (is_worth_reporting(access->tag.instruction))
        report(is_freed(block) ? "use after free" : "write outside a block",
               describe_instruction(access->tag.instruction), block);
}

void report_stray_buffer(Addr address)
{
    const struct block *block = block_near(address);
    if (is_freed(block) && is_worth_reporting(VG_(get_IP)(mutator.thread)))
        report("use after free in a system call", describe_callers(), block);
}

void report_bad_free(Addr address)
{
    const struct block *block = in_heap(address) ? block_near(address) : NULL;
    if (is_worth_reporting(*(Addr *)VG_(get_SP)(VG_(get_running_tid)())))
        report(is_freed(block) && address == block->start ? "double free" : "invalid free",
               describe_callers(), block);
}

ULong memory_errors(void)
{
    return errors;
}
