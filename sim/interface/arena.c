#include "sim/interface/arena.h"

#include "support/fail.h"

#include <glib.h>
#include <sys/mman.h>

enum {
    SMALLEST_GRANULE_SHIFT = 21,
    MOST_GRANULES_A_CAPACITY = 16,
    COPY_STRIDE = 256,
    SMALL_CAPACITY = 10 << 20
};

void arena_plan(struct arena *arena, uint64_t capacity)
{
    arena->granule_shift = SMALLEST_GRANULE_SHIFT;
    while (capacity >> arena->granule_shift >= MOST_GRANULES_A_CAPACITY)
        arena->granule_shift++;
    arena->bytes = UINT64_C(1) << arena->granule_shift; /* null is in no space */
    arena->is_wide = arena->pointer_bytes == 4 && capacity > MOST_NARROW_CAPACITY;
    arena->capacity = align_up(capacity, arena->bytes);
}

address arena_carve(struct arena *arena, unsigned capacities)
{
    address start = arena->bytes;
    arena->bytes += capacities * arena->capacity;
    g_assert(arena->bytes >> arena->granule_shift <= MAX_GRANULES);
    return start;
}

void arena_open(struct arena *arena)
{
    machine_start(&arena->machine, arena->spec, arena->bytes, arena->outside_bytes, arena->paging);
    arena->machine.payer = arena->payer;
    if (!arena->maps_as_it_goes)
        huge_pages_map(&arena->machine.huge, 0, arena->bytes);
    arena->memory = memory_reserve(arena->bytes);
    if (arena->is_wide && !SIMULATED)
        fail("with 4-byte pointers the limit for a heap in real memory is %lu GB",
             MOST_NARROW_CAPACITY >> 30);
    arena->reaches = arena->is_wide ? memory_reserve(arena->bytes / sizeof(raw32)) : NULL;
}

/* Huge pages on the host, unless the run is so small that zeroing one would be most of its time. */
void arena_expect_dense(struct arena *arena, address start, uint64_t bytes)
{
    if (SIMULATED && arena->capacity > SMALL_CAPACITY)
        memory_prefer_huge_pages(arena->memory + start, bytes);
}

void arena_close(struct arena *arena)
{
    memory_release(arena->memory, arena->bytes);
    memory_release(arena->reaches, arena->bytes / sizeof(raw32));
    machine_free(&arena->machine);
}

void arena_exhausted(struct arena *arena)
{
    longjmp(arena->exhausted, 1);
}

void arena_give_back(struct arena *arena, address start, uint64_t bytes)
{
    arena_call_system(arena);
    if (SIMULATED)
        machine_give_back(&arena->machine, start, bytes);
    else
        madvise(arena->memory + start, bytes, MADV_DONTNEED);
}

void arena_refresh(struct arena *arena, address start, uint64_t bytes)
{
    arena_give_back(arena, start, bytes);
    if (SIMULATED)
        madvise(arena->memory + start, bytes, MADV_DONTNEED);
}

uint64_t arena_resident_bytes(const struct arena *arena, address start, address end)
{
    uint64_t bytes = 0;
    for (address next; start < end; start = next) {
        next = MIN((start | (PAGE_BYTES - 1)) + 1, end);
        bytes += arena->machine.pages[start / PAGE_BYTES].touched ? next - start : 0;
    }
    return bytes;
}

/* Only null has four bytes of zero, so zeroing need not clear the fifth. */
address peek_wide_reference(const struct arena *arena, address at)
{
    uint64_t near = *(raw32 *)(arena->memory + at);
    uint64_t far = near ? arena->reaches[at / sizeof(raw32)] : 0;
    return (far * UINT32_MAX + near) << COMPRESSION_SHIFT;
}

void poke_wide_reference(struct arena *arena, address at, address value)
{
    uint64_t words = value >> COMPRESSION_SHIFT;
    uint64_t far = words ? (words - 1) / UINT32_MAX : 0;
    *(raw32 *)(arena->memory + at) = words - far * UINT32_MAX;
    arena->reaches[at / sizeof(raw32)] = far;
}

void arena_write_sparsely(struct arena *arena, address to, address from, uint64_t bytes)
{
    static const char zeroes[PAGE_BYTES];
    for (uint64_t offset = 0; offset < bytes; offset += PAGE_BYTES) {
        const char *source = from ? arena->memory + from + offset : zeroes;
        size_t count = MIN(PAGE_BYTES, bytes - offset);
        if (from && arena->reaches && memcmp(zeroes, source, count) != 0)
            memmove(arena->reaches + (to + offset) / sizeof(raw32),
                    arena->reaches + (from + offset) / sizeof(raw32), count / sizeof(raw32));
        if (memcmp(arena->memory + to + offset, source, count) != 0)
            memmove(arena->memory + to + offset, source, count);
    }
}

void arena_mimic_copy(struct arena *arena, address to, address from, uint64_t bytes)
{
    count_many(arena, COPY_WORD, bytes / WORD_BYTES);
    for (uint64_t offset = 0; SIMULATED && offset < bytes; offset += COPY_STRIDE) {
        machine_read_resident(&arena->machine, from + offset, MIN(COPY_STRIDE, bytes - offset));
        touch_range(arena, to + offset, MIN(COPY_STRIDE, bytes - offset));
    }
    /* It changes nothing, in about the instructions of copy_words, whose price it shares. */
    typedef volatile raw64 __attribute__((aligned(1))) any_word; /* a piece may start anywhere */
    /* NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): only the native build reads them */
    any_word *source = (any_word *)(arena->memory + from);
    any_word *destination = (any_word *)(arena->memory + to);
    /* NOLINTEND(clang-analyzer-deadcode.DeadStores) */
    for (uint64_t word = 0; !SIMULATED && word < bytes / WORD_BYTES; word++) {
        (void)source[word];
        destination[word] = destination[word];
    }
}
