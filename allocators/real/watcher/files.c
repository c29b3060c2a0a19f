/* Counts the resident pages of the library's files, and of the libraries that it brings along. */
#include "allocators/real/watcher/watcher.h"

#include <pub_tool_vki.h>

/* At a fault in a file, Linux maps the pages around it too, in an aligned group. */
enum { GROUP_BYTES = 16 * VKI_PAGE_SIZE };
enum page_kind { UNSEEN, ANONYMOUS, OF_FILE };

static uint8_t *page_kinds;

void files_start(void)
{
    page_kinds = reserve_table(MAPPED_LIMIT / VKI_PAGE_SIZE);
}

/* The C library and the loader are in the program's trace already; the preload is Valgrind's. */
static bool comes_with_library(const NSegment *segment)
{
    static const HChar *const others[] = {"/libc.so.", "/ld-linux", "/ld.so.", "/vgpreload_"};
    const HChar *path = VG_(am_get_filename)(segment);
    for (SizeT index = 0; path && index < COUNT_OF(others); index++)
        if (VG_(strstr)(path, others[index]))
            return false;
    return path;
}

static void see_page(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || segment->kind != SkFileC) {
        page_kinds[address / VKI_PAGE_SIZE] = ANONYMOUS;
        return;
    }
    Addr group = VG_ROUNDDN(address, GROUP_BYTES);
    Addr end = SMALLER(group + GROUP_BYTES, segment->end + 1);
    UWord pages = 0;
    for (Addr page = LARGER(group, segment->start); page < end; page += VKI_PAGE_SIZE) {
        pages += page_kinds[page / VKI_PAGE_SIZE] != OF_FILE;
        page_kinds[page / VKI_PAGE_SIZE] = OF_FILE;
    }
    if (comes_with_library(segment))
        log_code_pages(pages);
}

bool files_use(Addr address)
{
    if (UNLIKELY(page_kinds[address / VKI_PAGE_SIZE] == UNSEEN))
        see_page(address);
    return page_kinds[address / VKI_PAGE_SIZE] == OF_FILE;
}
