#include "allocators/real/tenancy.h"

#include <glib.h>

static size_t table_bytes(const struct arena *arena)
{
    return arena->bytes / PAGE_BYTES * sizeof(struct tenant_page);
}

struct tenancy tenancy_start(const struct arena *arena, uint64_t header_bytes)
{
    return (struct tenancy){arena, header_bytes, .pages = memory_reserve(table_bytes(arena))};
}

void tenancy_free(struct tenancy *tenancy)
{
    memory_release(tenancy->pages, table_bytes(tenancy->arena));
    array_free(tenancy->listed);
}

void tenancy_change(struct tenancy *tenancy, address object, uint64_t usable_bytes, int sign)
{
    address start = object - tenancy->header_bytes, end = object + usable_bytes;
    tenancy->storage += sign * (int64_t)(end - start);
    for (address next; start < end; start = next) {
        struct tenant_page *page = &tenancy->pages[start / PAGE_BYTES];
        next = MIN(align_up(start + 1, PAGE_BYTES), end);
        page->taken_bytes += sign * (next - start);
        if (unlikely(!page->is_listed))
            array_push(tenancy->listed, start / PAGE_BYTES);
        page->is_listed = true;
    }
}

/* What is left of the footprint, on pages that never held an object, counts as metadata. */
void tenancy_census(const struct tenancy *tenancy, struct census *census)
{
    census->header_bytes = tenancy->header_bytes;
    census->storage = tenancy->storage;
    for (size_t index = 0; index < tenancy->listed.count; index++) {
        uint32_t number = tenancy->listed.items[index];
        int64_t taken = tenancy->pages[number].taken_bytes;
        if (!tenancy->arena->machine.pages[number].touched)
            census->untouched += taken;
        else
            *(taken ? &census->external : &census->reserve) += PAGE_BYTES - taken;
    }
}
