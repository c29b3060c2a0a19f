/* The memory that a manager works on, and its only way to touch it.
 *
 * In the simulator every access is charged to the machine and every operation is counted. With
 * NATIVE_POINTER_BYTES defined both vanish, and the same source is a plain memory manager that a
 * clock or Callgrind can measure. Cursors, limits and list heads in a manager's own structs stand
 * for registers and hot globals, and cost no memory traffic. */
#ifndef SIM_INTERFACE_ARENA_H
#define SIM_INTERFACE_ARENA_H

#include "sim/interface/marks.h"
#include "sim/interface/operations.h"
#include "sim/interface/shape.h"
#include "sim/machine/machine.h"
#include "support/invariant.h"

#include <setjmp.h>

#ifdef NATIVE_POINTER_BYTES
#define SIMULATED false
#else
#define SIMULATED true
#endif

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* With this capacity, every space of objects is within the reach of 4-byte references. */
#define MOST_NARROW_CAPACITY (UINT64_C(3) << 30)

/* An offset into the arena. 0 is null. */
typedef uint64_t address;

enum {
    COMPRESSION_SHIFT = 3, /* a 4-byte reference counts words, and so reaches 32 GB */
    MAX_GRANULES = 1024,
    FRESH_PAGES_BYTES = 256 << 10 /* objects from this size up get pages that the system zeroes */
};

struct arena {
    char *memory;
    uint8_t *reaches; /* null unless it `is_wide`; see peek_wide_reference */
    unsigned pointer_bytes;
    struct machine machine;
    uint64_t operations[OPERATION_COUNT];

    uint64_t capacity; /* the most that the objects of one space can need, in whole granules */
    unsigned granule_shift;
    uint64_t bytes;
    const struct machine_spec *spec;
    struct paging_options paging;
    uint64_t outside_bytes; /* the extent of the program's memory outside the heap */
    struct miss_counts *payer, *program_payer;
    bool maps_as_it_goes; /* else the whole arena is one mapping from the start */
    bool poisons;         /* released pages are overwritten, so that a lost object shows at once */
    bool is_wide;         /* its objects may lie beyond the reach of its 4-byte references */
    jmp_buf exhausted;
};

/* Sets the capacity, and the size of a *granule*: the unit in which addresses are given to spaces.
 * The caller has set pointer_bytes, spec, paging, outside_bytes, the payers and poisons. */
void arena_plan(struct arena *arena, uint64_t capacity);

/* Sets aside address space, `capacities` times the capacity, starting on a granule. */
address arena_carve(struct arena *arena, unsigned capacities);

/* Maps the memory and starts the machine: after the last carve, and before the first access. */
void arena_open(struct arena *arena);

/* In the simulator, tells the host that the range will be used densely from its start up. The model
 * is unaffected. */
void arena_expect_dense(struct arena *arena, address start, uint64_t bytes);
void arena_close(struct arena *arena);

/* Ends the run: the heap is too small. */
[[noreturn]] void arena_exhausted(struct arena *arena);

/* Charges a system call that changes the manager's mappings. */
static inline void arena_call_system(struct arena *arena)
{
    if (SIMULATED)
        arena->machine.payer->kernel[KERNEL_MAPPING_CALL]++;
}

/* For a manager that `maps_as_it_goes`: as mmap, or a rise of the break. */
static inline void arena_map(struct arena *arena, address start, uint64_t bytes)
{
    arena_call_system(arena);
    if (SIMULATED)
        huge_pages_map(&arena->machine.huge, start, bytes);
}

/* Returns whole pages to the simulated operating system, by one call. What they hold afterwards is
 * undefined. */
void arena_give_back(struct arena *arena, address start, uint64_t bytes);

/* Likewise, after which they hold zeroes. */
void arena_refresh(struct arena *arena, address start, uint64_t bytes);

/* As mremap: pages in memory change their address at no cost. What they hold is undefined. */
static inline void arena_move_pages(struct arena *arena, address to, address from, uint64_t bytes)
{
    machine_move_pages(&arena->machine, to, from, bytes);
}

/* How much of a range lies on pages that count towards the footprint. */
uint64_t arena_resident_bytes(const struct arena *arena, address start, address end);

/* For the simulator: copies as copy_words does, or with `from` 0 zeroes, at no charge. It leaves
 * alone the pages that would not change, so that a huge object takes no memory on the host. */
void arena_write_sparsely(struct arena *arena, address to, address from, uint64_t bytes);

/* Charges a copy of the program's data, which the arena does not hold. */
void arena_mimic_copy(struct arena *arena, address to, address from, uint64_t bytes);

#define count_many(arena, name, amount)                                                            \
    (SIMULATED ? (void)((arena)->operations[OPERATION_##name] += (amount)) : (void)0)
#define count_one(arena, name) count_many(arena, name, 1)

INLINE unsigned pointer_bytes(const struct arena *arena)
{
#ifdef NATIVE_POINTER_BYTES
    (void)arena;
    return NATIVE_POINTER_BYTES;
#else
    return arena->pointer_bytes;
#endif
}

INLINE void touch(struct arena *arena, address at)
{
    if (SIMULATED)
        machine_touch(&arena->machine, at);
}

INLINE void touch_range(struct arena *arena, address start, uint64_t bytes)
{
    if (SIMULATED)
        machine_touch_range(&arena->machine, start, bytes);
}

/* Prefetches on the host, which speeds the simulator up and changes nothing in the model. */
INLINE void expect_access(const struct arena *arena, address at)
{
    if (SIMULATED) {
        __builtin_prefetch(arena->memory + at);
        __builtin_prefetch(arena->memory + at + 64);
    }
}

/* One word is in turn a link, a header and a pair of fields. */
typedef uint64_t __attribute__((may_alias)) raw64;
typedef uint32_t __attribute__((may_alias)) raw32;

/* Defines loadN and storeN, which are charged, and peekN, which is not. */
#define DEFINE_ACCESS(bits, type)                                                                  \
    INLINE uint##bits##_t peek##bits(const struct arena *arena, address at)                        \
    {                                                                                              \
        return *(type *)(arena->memory + at);                                                      \
    }                                                                                              \
    INLINE uint##bits##_t load##bits(struct arena *arena, address at)                              \
    {                                                                                              \
        touch(arena, at);                                                                          \
        return peek##bits(arena, at);                                                              \
    }                                                                                              \
    INLINE void store##bits(struct arena *arena, address at, uint##bits##_t value)                 \
    {                                                                                              \
        touch(arena, at);                                                                          \
        *(type *)(arena->memory + at) = value;                                                     \
    }

DEFINE_ACCESS(8, uint8_t)
DEFINE_ACCESS(32, raw32)
DEFINE_ACCESS(64, raw64)

/* The arena's spaces lie much further apart than a real heap's. So where four bytes cannot reach
 * them all, each reference has a fifth in `reaches`, which the model does not see. */
address peek_wide_reference(const struct arena *arena, address at);
void poke_wide_reference(struct arena *arena, address at, address value);

INLINE bool has_wide_references(const struct arena *arena)
{
    return SIMULATED && unlikely(arena->reaches);
}

/* References have the trace's pointer size. Peeks and pokes are not charged. */
INLINE address peek_reference(const struct arena *arena, address at)
{
    if (pointer_bytes(arena) == 8)
        return *(raw64 *)(arena->memory + at);
    if (has_wide_references(arena))
        return peek_wide_reference(arena, at);
    return (address) * (raw32 *)(arena->memory + at) << COMPRESSION_SHIFT;
}

INLINE void poke_reference(struct arena *arena, address at, address value)
{
    if (pointer_bytes(arena) == 8)
        *(raw64 *)(arena->memory + at) = value;
    else if (has_wide_references(arena))
        poke_wide_reference(arena, at, value);
    else
        *(raw32 *)(arena->memory + at) = value >> COMPRESSION_SHIFT;
}

INLINE address load_reference(struct arena *arena, address at)
{
    touch(arena, at);
    return peek_reference(arena, at);
}

INLINE void store_reference(struct arena *arena, address at, address value)
{
    touch(arena, at);
    poke_reference(arena, at, value);
}

/* Zeroes `bytes`, which are whole words and at least one. */
INLINE void zero_words(struct arena *arena, address start, uint64_t bytes)
{
    invariant(bytes && bytes % WORD_BYTES == 0);
    count_one(arena, ZERO);
    count_many(arena, ZERO_WORD, bytes / WORD_BYTES);
    touch_range(arena, start, bytes);
    if (SIMULATED && unlikely(bytes >= FRESH_PAGES_BYTES)) {
        arena_write_sparsely(arena, start, 0, bytes);
        return;
    }
    raw64 *word = (raw64 *)(arena->memory + start);
    const raw64 *end = word + bytes / WORD_BYTES;
    do {
        *word++ = 0;
        if (SIMULATED) /* or the loop becomes `rep stos`, which is slow for a few words */
            __asm__("" : "+r"(word));
    } while (word < end);
}

/* Copies `bytes`, which are whole words and at least one. If the ranges overlap, `to` is the lower.
 */
INLINE void copy_words(struct arena *arena, address to, address from, uint64_t bytes)
{
    invariant(bytes && bytes % WORD_BYTES == 0 && (to <= from || to >= from + bytes));
    count_many(arena, COPY_WORD, bytes / WORD_BYTES);
    touch_range(arena, from, bytes);
    touch_range(arena, to, bytes);
    if (SIMULATED && unlikely(bytes >= FRESH_PAGES_BYTES || arena->reaches)) {
        arena_write_sparsely(arena, to, from, bytes);
        return;
    }
    char *destination = arena->memory + to;
    const char *source = arena->memory + from;
    uint64_t offset = 0;
    do
        *(raw64 *)(destination + offset) = *(const raw64 *)(source + offset);
    while ((offset += WORD_BYTES) < bytes);
}

#endif
