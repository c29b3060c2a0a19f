#include "sim/tape/blanks.h"

#include "support/bits.h"

#include <assert.h>
#include <glib.h>

static uint64_t windows_in(uint64_t offset, uint64_t bytes)
{
    return divide_up(offset + bytes, WINDOW_BYTES) - offset / WINDOW_BYTES;
}

static struct blank_map *map_for(struct blanks *blanks, uint32_t slot)
{
    array_reserve(blanks->maps, (size_t)slot + 1);
    blanks->maps.count = MAX(blanks->maps.count, (size_t)slot + 1);
    return &blanks->maps.items[slot];
}

void blanks_add(struct blanks *blanks, uint32_t slot, uint64_t object_bytes, uint64_t offset,
                uint64_t bytes)
{
    assert(bytes && offset + bytes <= object_bytes);
    struct blank_map *map = map_for(blanks, slot);
    if (!map->written) {
        uint64_t windows = windows_in(0, object_bytes);
        *map = (struct blank_map){g_new0(uint64_t, divide_up(windows, 64)), windows};
        if (bytes == object_bytes)
            return; /* so the map of a huge new object stays untouched */
        fill_bits(map->written, 0, windows, true);
        map->blank_windows = 0;
    }
    map->blank_windows +=
        fill_bits(map->written, offset / WINDOW_BYTES, windows_in(offset, bytes), false);
}

void blanks_remove(struct blanks *blanks, uint32_t slot)
{
    if (slot < blanks->maps.count)
        g_clear_pointer(&blanks->maps.items[slot].written, g_free);
}

bool blanks_overlap(const struct blanks *blanks, uint32_t slot, uint64_t offset, uint64_t bytes)
{
    uint64_t end = divide_up(offset + bytes, WINDOW_BYTES);
    return find_bit(blanks->maps.items[slot].written, offset / WINDOW_BYTES, end, false) < end;
}

bool blanks_write(struct blanks *blanks, uint32_t slot, uint64_t offset, uint64_t bytes)
{
    if (!blanks_overlap(blanks, slot, offset, bytes))
        return true;
    struct blank_map *map = &blanks->maps.items[slot];
    uint64_t windows = windows_in(offset, bytes);
    map->blank_windows -= windows - fill_bits(map->written, offset / WINDOW_BYTES, windows, true);
    return map->blank_windows;
}

bool blanks_inherit(struct blanks *blanks, uint32_t slot, uint32_t old_slot, uint64_t bytes)
{
    const uint64_t *old =
        old_slot < blanks->maps.count ? blanks->maps.items[old_slot].written : NULL;
    if (!old)
        return blanks_write(blanks, slot, 0, bytes);
    struct blank_map *map = &blanks->maps.items[slot];
    for (uint64_t first = 0, windows = windows_in(0, bytes); first < windows; first += 64) {
        uint64_t bits = old[first / 64] & UINT64_MAX >> (64 - MIN(windows - first, 64));
        if (bits) {
            map->written[first / 64] = bits;
            map->blank_windows -= __builtin_popcountll(bits);
        }
    }
    return map->blank_windows;
}

bool blanks_hand_over(struct blanks *blanks, uint32_t slot, uint64_t bytes, uint32_t old_slot,
                      uint64_t old_bytes)
{
    struct blank_map *map = map_for(blanks, slot);
    *map = blanks->maps.items[old_slot];
    blanks->maps.items[old_slot].written = NULL;
    uint64_t windows = windows_in(0, bytes), old_windows = windows_in(0, old_bytes);
    if (windows < old_windows) {
        uint64_t cut = old_windows - windows;
        map->blank_windows -= cut - fill_bits(map->written, windows, cut, false);
        return map->blank_windows;
    }
    uint64_t words = divide_up(windows, 64), old_words = divide_up(old_windows, 64);
    map->written = g_renew(uint64_t, map->written, words);
    memset(map->written + old_words, 0, (words - old_words) * sizeof(uint64_t));
    return (map->blank_windows += windows - old_windows);
}

void blanks_free(struct blanks *blanks)
{
    for (size_t slot = 0; slot < blanks->maps.count; slot++)
        g_free(blanks->maps.items[slot].written);
    array_free(blanks->maps);
}
