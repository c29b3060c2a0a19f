#include "sim/replay/occupancy.h"

#include "support/bits.h"

#include <glib.h>

enum { PAGE_WORDS = PAGE_BYTES / WORD_BYTES };

struct occupancy occupancy_start(uint64_t bytes)
{
    uint64_t pages = bytes / PAGE_BYTES;
    return (struct occupancy){memory_reserve(pages * PAGE_WORDS / 8),
                              memory_reserve(pages * sizeof(uint16_t)), pages};
}

void occupancy_free(struct occupancy *occupancy)
{
    memory_release(occupancy->words, occupancy->page_count * PAGE_WORDS / 8);
    memory_release(occupancy->pages, occupancy->page_count * sizeof(uint16_t));
}

/* Returns whether, in occupying, it met an occupied word. */
static bool change(struct occupancy *occupancy, address start, uint64_t bytes, bool occupied)
{
    bool clashes = false;
    uint64_t end = divide_up(start + bytes, WORD_BYTES);
    for (uint64_t word = start / WORD_BYTES, count; word < end; word += count) {
        uint16_t *page = &occupancy->pages[word / PAGE_WORDS];
        count = MIN(end - word, PAGE_WORDS - word % PAGE_WORDS);
        *page = occupied ? *page + count : *page - count;
        clashes |= *page > PAGE_WORDS;
        if (count < PAGE_WORDS)
            clashes |= fill_bits(occupancy->words, word, count, occupied) > 0;
    }
    return clashes;
}

bool occupy(struct occupancy *occupancy, address start, uint64_t bytes)
{
    return start + bytes <= occupancy->page_count * PAGE_BYTES &&
           !change(occupancy, start, bytes, true);
}

void vacate(struct occupancy *occupancy, address start, uint64_t bytes)
{
    change(occupancy, start, bytes, false);
}
