#include "traces/recorder/native/residency.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/runtime.h"

/* Bits of an entry of /proc/self/pagemap. */
enum { IS_EXCLUSIVE = 56, IS_FILE = 61, IS_SWAPPED = 62, IS_PRESENT = 63 };
enum { BATCH_PAGES = 512 };

static Int table = -1;

/* A process that has changed its user may not open its own table while it refuses to dump core. */
static void open_page_table(void)
{
    bool was_dumpable = VG_(prctl)(VKI_PR_GET_DUMPABLE, 0, 0, 0, 0) == 1;
    VG_(prctl)(VKI_PR_SET_DUMPABLE, true, 0, 0, 0);
    Int descriptor = VG_(fd_open)("/proc/self/pagemap", VKI_O_RDONLY, 0);
    VG_(prctl)(VKI_PR_SET_DUMPABLE, was_dumpable, 0, 0, 0);
    if (descriptor < 0)
        abandon("cannot read /proc/self/pagemap, which says what memory the program has used");
    table = hide_descriptor(descriptor);
}

void close_page_table(void)
{
    if (table >= 0)
        VG_(close)(table);
    table = -1;
}

static bool is_blank(Addr page)
{
    for (const Addr *word = (const Addr *)page; (Addr)word < page + VKI_PAGE_SIZE; word++)
        if (*word)
            return false;
    return true;
}

/* An anonymous page that others map too is the kernel's page of zeroes, or is shared since a fork.
 */
static bool is_resident(Addr page, uint64_t entry)
{
    if (!(entry >> IS_PRESENT & 1))
        return entry >> IS_SWAPPED & 1;
    return entry >> IS_EXCLUSIVE & 1 || entry >> IS_FILE & 1 || !is_blank(page);
}

static void visit_resident(Addr start, Addr end, range_visitor *visit)
{
    uint64_t entries[BATCH_PAGES];
    if (table < 0)
        open_page_table();
    Addr first = VG_PGROUNDDN(start);
    for (Addr page = first; page < end; page += VKI_PAGE_SIZE) {
        UWord index = (page - first) / VKI_PAGE_SIZE % BATCH_PAGES;
        SizeT wanted = SMALLER(VG_PGROUNDUP(end - page) / VKI_PAGE_SIZE, BATCH_PAGES);
        if (!index)
            system_call(__NR_pread64, table, (UWord)entries, wanted * sizeof *entries,
                        page / VKI_PAGE_SIZE * sizeof *entries);
        if (is_resident(page, entries[index]))
            continue;
        if (page > start)
            visit(start, page - start);
        start = page + VKI_PAGE_SIZE;
    }
    if (end > start)
        visit(start, end - start);
}

void visit_written_parts(const struct block *block, range_visitor *visit)
{
    if (block->bytes <= VKI_PAGE_SIZE)
        visit(block->start, block->bytes);
    else
        visit_resident(block->start, block->start + block->bytes, visit);
}

void visit_resident_mappings(UInt access, range_visitor *visit)
{
    for (const Addr *start = program_segments(); *start; start++) {
        Addr end = VG_(am_find_nsegment)(*start)->end + 1;
        if (!in_heap(*start) && VG_(am_is_valid_for_client)(*start, 1, access | VKI_PROT_READ))
            visit_resident(*start, end, visit);
    }
}
